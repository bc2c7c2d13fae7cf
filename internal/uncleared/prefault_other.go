//go:build !linux

package uncleared

func prefault([]byte) {}
