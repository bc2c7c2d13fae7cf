//go:build purego

package uncleared

func fromBuilder(int) []byte { return nil }
