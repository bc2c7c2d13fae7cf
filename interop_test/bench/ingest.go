package main

import "errors"

func (s *suite) ingest() error { return errors.ErrUnsupported }
