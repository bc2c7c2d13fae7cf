package main

import "errors"

func (s *suite) writeMemory() error { return errors.ErrUnsupported }
