//go:build purego

package recycle

func uncleared(int) []byte { return nil }
