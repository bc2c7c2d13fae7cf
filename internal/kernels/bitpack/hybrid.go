package bitpack

// ExpandRuns8 is [ExpandRuns32] for widths up to 8.
func ExpandRuns8(dst []uint8, src []byte, width int) (written, read int) {
	if useAVX2 && width > 0 && width <= 8 {
		return expandRuns8AVX2(dst, src, width)
	}
	return 0, 0
}

// ExpandRuns32 decodes whole runs of Parquet's RLE hybrid from the start of src,
// and may overwrite the rest of dst. It stops before a run that is long, damaged
// or near the end of either slice, and does nothing without vector instructions.
// Its twin is the decoder in pages/encoding, which goes on from there.
func ExpandRuns32(dst []uint32, src []byte, width int) (written, read int) {
	if useAVX2 && width > 0 && width <= 25 {
		return expandRuns32AVX2(dst, src, width)
	}
	return 0, 0
}
