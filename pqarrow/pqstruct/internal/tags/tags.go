// Package tags parses struct tags as parquet-go spells them. It knows their words, and
// not which Go types they suit. It imports Arrow for its units, and codecs.
//
// Start at [Parse].
package tags

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/codecs"
)

// A Field is what all the tags of a struct's field say.
type Field struct {
	Tag
	// Omitted says that the field has no column.
	Omitted bool
	// Key, Value and Element are about the parts of a map or a list.
	Key, Value, Element Tag
}

// A Tag is one list of options. The zero value has none.
type Tag struct {
	Name           string
	Optional, List bool
	// ID is the field id in decimal, or empty.
	ID   string
	Type Type
	Storage
}

// Storage says how a column's pages are written.
type Storage struct {
	Codec codecs.Codec
	// Encoding is "plain", "dict", "delta", "split" or empty.
	Encoding string
}

// Or fills in what s leaves open.
func (s Storage) Or(above Storage) Storage {
	return Storage{cmp.Or(s.Codec, above.Codec), cmp.Or(s.Encoding, above.Encoding)}
}

// A Type is the option that names a logical type, with its arguments.
type Type struct {
	// Name is the option without its arguments, or empty.
	Name string

	// Unit is that of time and timestamp: milliseconds, unless HasUnit.
	Unit           arrow.TimeUnit
	HasUnit, Local bool

	Scale, Precision int32  // of decimal
	Bits             int    // of int and uint
	CRS, Edges       string // of geometry and geography
}

// Parse reads the tags parquet, parquet-key, parquet-value and parquet-element. Without
// a name in the first, the one in a protobuf tag counts.
func Parse(all reflect.StructTag) (f Field, err error) {
	if text := all.Get("parquet"); text == "-" || strings.HasPrefix(text, "-,") && text != "-," {
		return Field{Omitted: true}, nil
	}
	for _, part := range []struct {
		key string
		tag *Tag
	}{{"parquet", &f.Tag}, {"parquet-key", &f.Key}, {"parquet-value", &f.Value}, {"parquet-element", &f.Element}} {
		text := all.Get(part.key)
		err := part.tag.parse(text)
		if name, isPart := strings.CutPrefix(part.key, "parquet-"); isPart && err == nil {
			if part.tag.Name != "" && part.tag.Name != name {
				err = fmt.Errorf("Parquet fixes the name as %q", name) //nolint:staticcheck // a proper noun
			}
			part.tag.Name = ""
		}
		if err != nil {
			return f, fmt.Errorf("tag %s:%q: %w", part.key, text, err)
		}
	}
	for word := range strings.SplitSeq(all.Get("protobuf"), ",") {
		if name, ok := strings.CutPrefix(word, "name="); ok {
			f.Name = cmp.Or(f.Name, name)
		}
	}
	return f, nil
}

var codecNames = map[string]codecs.Codec{
	"uncompressed": codecs.Uncompressed, "snappy": codecs.Snappy, "gzip": codecs.Gzip,
	"brotli": codecs.Brotli, "lz4": codecs.LZ4Raw, "zstd": codecs.Zstd,
}

func (t *Tag) parse(text string) error {
	words := strings.Split(text, ",")
	t.Name = words[0]
	for _, word := range words[1:] {
		if err := t.add(strings.TrimSpace(word)); err != nil {
			return fmt.Errorf("%q %w", word, err)
		}
	}
	return nil
}

func (t *Tag) add(word string) error {
	if codec, ok := codecNames[word]; ok {
		return setOnce(&t.Codec, codec, "codec")
	}
	switch word {
	case "":
		return nil
	case "optional":
		return setOnce(&t.Optional, true, word)
	case "list":
		return setOnce(&t.List, true, word)
	case "plain", "dict", "delta", "split":
		return setOnce(&t.Encoding, word, "encoding")
	case "string", "bytes", "enum", "json", "uuid", "date", "interval":
		return setOnce(&t.Type, Type{Name: word}, "type")
	case "variant":
		return errors.New("is not supported: a struct of the []byte fields metadata and value reads a variant's encoding")
	}
	return t.addWithArguments(word)
}

func setOnce[T comparable](to *T, value T, what string) error {
	var unset T
	if *to != unset {
		return fmt.Errorf("is a second %s", what)
	}
	*to = value
	return nil
}
