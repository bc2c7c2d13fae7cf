//go:build !linux

package recycle

func prefault([]byte) {}
