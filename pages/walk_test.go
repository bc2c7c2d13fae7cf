package pages_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/thriftlite/format"
)

func TestDamagedPagesAreRefused(t *testing.T) {
	second := func(r format.Repetition, p rawPage) handmade {
		return handmade{repetition: r, pages: []rawPage{plain(), p}, edit: func(p *parts) { p.group.NumRows, p.meta.NumValues = 1, 1 }}
	}
	header := func(p rawPage, edit func(*format.PageHeader)) handmade { return second(format.Required, p.with(edit)) }
	flat := v2(1, 1, nil, nil, ints(1))
	for want, h := range map[string]handmade{
		"page 1: the header claims -1 bytes":            header(plain(1), func(h *format.PageHeader) { h.CompressedPageSize = -1 }),
		"page 1: the header claims 2147483647 bytes":    header(plain(1), func(h *format.PageHeader) { h.CompressedPageSize = math.MaxInt32 }),
		"page 1: the header claims -1 values":           header(plain(1), func(h *format.PageHeader) { h.DataPageHeader.Value.NumValues = -1 }),
		"page 1: the header is of type DATA_PAGE_V2":    header(plain(1), func(h *format.PageHeader) { h.Type = format.DataPageV2 }),
		"page 1: the header claims 0 and 5 bytes of":    header(flat, func(h *format.PageHeader) { h.DataPageHeaderV2.Value.DefinitionLevelsByteLength = 5 }),
		"page 1: the header claims -1 and 0 bytes of":   header(flat, func(h *format.PageHeader) { h.DataPageHeaderV2.Value.RepetitionLevelsByteLength = -1 }),
		"page 1: the definition levels claim 99 bytes":  second(format.Nullable, plain(99)),
		"page 1: the page ends before its repetition":   second(format.Repeated, v1(1, format.Plain, []byte{1})),
		"dictionary page: it is not the chunk's first":  second(format.Required, dictionary(1)),
		"page 2: the chunk ends after 0 of its 1 value": second(format.Required, plain()),
		"page 0: damaged header":                        {pages: []rawPage{plain(1)}, edit: func(p *parts) { p.meta.TotalCompressedSize = 5 }},
		"page 0: damaged SNAPPY data":                   {pages: []rawPage{plain(1)}, edit: codec(format.Snappy)},
	} {
		_, err := whole(h.bytes(), nil)
		fails(t, err, pages.ErrFormat, want)
	}
	_, err := whole(edited(codec(format.LZO)), nil)
	fails(t, err, pages.ErrUnsupported, "LZO")
}

func TestChecksums(t *testing.T) {
	const checkValue = 0xCBF43926 - 1<<32 // the published CRC-32 of these nine bytes
	file := func(body string) []byte {
		page := v1(1, format.Plain, []byte(body)).with(func(h *format.PageHeader) { h.CRC = format.Some[int32](checkValue) })
		return handmade{pages: []rawPage{page}}.bytes()
	}
	_, err := whole(file("123456789"), nil)
	check(t, err)
	_, err = whole(file("123456780"), nil)
	fails(t, err, pages.ErrChecksum, `row group 0, column "x", page 0: checksum mismatch`)
	_, err = whole(file("123456780"), &pages.Options{SkipChecksums: true})
	check(t, err)
}

func largePages(n int) (list []rawPage) {
	for i := range n {
		list = append(list, plain(slices.Repeat([]int32{int32(i)}, 5000)...))
	}
	return list
}

func TestWalkingReadsEachByteOnce(t *testing.T) {
	chunk, src := handmade{pages: append([]rawPage{dictionary(1)}, largePages(5)...), bloom: make([]byte, 9000)}.chunk(t)
	_, err := load(src, chunk)
	check(t, err)
	same(t, chunk.DictionaryRange(), src.reads[0])
	same(t, 1+1+5, len(src.reads)) // the dictionary, the first header, and each body with the next header
	covered := pages.Range{Offset: 4}
	for _, read := range src.reads {
		same(t, covered.Offset+covered.Length, read.Offset)
		covered.Length += read.Length
	}
	same(t, chunk.Range(), covered)
}

func TestSeekingReadsExactlyThePages(t *testing.T) {
	chunk, src := handmade{pages: largePages(5), offsets: func(*format.OffsetIndex) {}}.chunk(t)
	at, err := chunk.Locate(src)
	check(t, err)
	src.reads = nil
	var r pages.Reader
	r.Reset(src, chunk)
	var want []pages.Range
	for _, first := range []int{3, 5, 1} {
		r.SeekPage(at, first)
		got, err := rest(&r)
		check(t, err)
		same(t, 5-first, len(got))
		for i, page := range got {
			same(t, ints(int32(first+i)), page.Values[:4])
			want = append(want, pages.Range{Offset: at[first+i].Offset, Length: int64(at[first+i].CompressedPageSize)})
		}
	}
	same(t, want, src.reads)
	r.SeekPage(at, 6)
	_, err = r.Next()
	fails(t, err, nil, "no page 6")
}

func TestReaderCallsOutOfOrder(t *testing.T) {
	var r pages.Reader
	fails(t, r.Load(), nil, "call Next first")
	chunk, src := handmade{pages: []rawPage{plain(1)}}.chunk(t)
	r.Reset(src, chunk)
	page, err := r.Next()
	check(t, errors.Join(err, r.Load(), r.Load()))
	same(t, ints(1), page.Values)
	for range 2 {
		_, err = r.Next()
		fails(t, err, io.EOF, "")
	}
	fails(t, r.Load(), nil, "call Next first")
}

func TestDetachedPagesStayValid(t *testing.T) {
	for _, s := range []sample{
		{}, {options: pages.ChunkOptions{V2: true}}, {options: pages.ChunkOptions{Codec: codecs.Uncompressed}},
		{options: pages.ChunkOptions{V2: true}, encryption: &pages.Encryption{Footer: footerKey}},
	} {
		data := s.write(t)
		var r pages.Reader
		var got []content
		for i := range 2 * len(sampleColumns) {
			r.Reset(bytes.NewReader(data), chunkOf(t, data, withKeys, i/len(sampleColumns), i%len(sampleColumns)))
			for p, err := r.Next(); !errors.Is(err, io.EOF); p, err = r.Next() {
				check(t, errors.Join(err, r.Load()))
				r.Detach()
				got = append(got, content{p.IsDictionary(), p.NumValues, p.Rep, p.Def, p.Values})
			}
		}
		same(t, sampleContent(), got)
	}
}

func TestWarmReaderDoesNotAllocate(t *testing.T) {
	data := sample{}.write(t)
	src, chunk := bytes.NewReader(data), chunkOf(t, data, nil, 0, 0)
	var r pages.Reader
	same(t, 0, testing.AllocsPerRun(10, func() {
		r.Reset(src, chunk)
		for _, err := r.Next(); err == nil; _, err = r.Next() {
			check(t, r.Load())
		}
	}))
}

// A faultySource spoils one read: it delivers half, with the given error.
type faultySource struct {
	recorder
	spoil int
	err   error
}

func (f *faultySource) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.recorder.ReadAt(p, offset)
	if len(f.reads)-1 == f.spoil {
		return n / 2, f.err
	}
	return n, err
}

func TestEveryFailedReadComesBack(t *testing.T) {
	broken := errors.New("the disk broke")
	options := &pages.Options{FooterGuess: 16, Decryption: withKeys.Decryption}
	for _, s := range []sample{{}, {encryption: &pages.Encryption{Footer: footerKey}}} {
		sound := &recorder{data: s.write(t)}
		_, err := everything(sound, len(sound.data), options)
		check(t, err)
		for n := range sound.reads {
			for given, want := range map[error]error{broken: broken, io.EOF: io.ErrUnexpectedEOF, nil: io.ErrUnexpectedEOF} {
				_, err := everything(&faultySource{recorder{data: sound.data}, n, given}, len(sound.data), options)
				fails(t, err, want, "reading")
				same(t, false, errors.Is(err, pages.ErrFormat))
			}
		}
	}
}
