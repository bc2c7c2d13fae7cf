package main

import "errors"

func (s *suite) structs() error { return errors.ErrUnsupported }
