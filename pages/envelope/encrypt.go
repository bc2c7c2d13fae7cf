package envelope

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/chevron/chevron/internal/crypt"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
)

// kekIDSize is the size of the random id of a KEK.
const kekIDSize = 16

// Wrap has the KMS encrypt a key with a master key, and returns text to store.
// [Encrypt] makes one call at a time, and Wrap may overwrite the key.
type Wrap func(key []byte, masterKeyID string) (wrapped string, err error)

// Options say which master keys protect a file.
type Options struct {
	// FooterKey is the id of the footer's master key.
	FooterKey string
	// ColumnKeys holds master key ids by dotted path, as [pages.Encryption] holds
	// keys. If it is empty, the footer's key encrypts every column.
	ColumnKeys map[string]string
	// SingleWrapping calls the KMS for each data key, and not once for each master key.
	SingleWrapping bool
	// External keeps the wrapped keys out of the file, so that master keys can be
	// rotated without rewriting it.
	External bool
	// KeyBits is the size of the data keys: 128, 192 or 256. The default is 128.
	KeyBits int
	// KMSInstanceID and KMSInstanceURL are stored for readers that serve several KMSs.
	KMSInstanceID, KMSInstanceURL string
}

// Encrypt makes and wraps the data keys for one file. The caller may go on to set
// the result's other fields. With Options.External it also returns the key
// material, which the caller must store under [MaterialName]: the file cannot be
// read without it.
func Encrypt(wrap Wrap, options Options) (_ *pages.Encryption, external []byte, err error) {
	options.KeyBits = cmp.Or(options.KeyBits, 128)
	if !slices.Contains([]int{128, 192, 256}, options.KeyBits) {
		return nil, nil, fault.Errorf("%v is %d, but AES takes 128, 192 or 256", fault.Option("Options.KeyBits"), options.KeyBits)
	}
	if wrap == nil {
		return nil, nil, errors.New("there is no Wrap function")
	}
	m := minter{Options: options, wrap: wrap, keks: map[string]wrappedKEK{}, external: map[string]string{}}
	how := &pages.Encryption{Columns: map[string]pages.Key{}}
	footer := material{
		IsFooterKey: true, MasterKeyID: options.FooterKey,
		InstanceID: cmp.Or(options.KMSInstanceID, defaultInstance), InstanceURL: cmp.Or(options.KMSInstanceURL, defaultInstance),
	}
	how.Footer, err = m.mint(footer, "footerKey")
	if err != nil {
		return nil, nil, fmt.Errorf("the footer's key: %w", err)
	}
	for i, path := range slices.Sorted(maps.Keys(options.ColumnKeys)) {
		how.Columns[path], err = m.mint(material{MasterKeyID: options.ColumnKeys[path]}, "columnKey"+strconv.Itoa(i))
		if err != nil {
			return nil, nil, fmt.Errorf("the key of column %q: %w", path, err)
		}
	}
	if options.External {
		external, err = json.Marshal(m.external)
	}
	return how, external, err
}

// A minter makes the data keys of one file.
type minter struct {
	Options
	wrap     Wrap
	keks     map[string]wrappedKEK // by master key id
	external map[string]string     // material by reference
}

type wrappedKEK struct {
	kek
	wrapped string
}

// mint makes a data key, and completes its material.
func (m *minter) mint(about material, name string) (key pages.Key, err error) {
	if about.MasterKeyID == "" {
		return key, errors.New("it has no master key id")
	}
	key.Secret = random(m.KeyBits / 8)
	about.Type, about.Internal, about.Double = materialType, !m.External, !m.SingleWrapping
	if about.Double {
		err = m.wrapTwice(key.Secret, &about)
	} else {
		about.WrappedKey, err = m.wrap(slices.Clone(key.Secret), about.MasterKeyID)
	}
	if err != nil {
		return key, fmt.Errorf("wrapping with the master key %q: %w", about.MasterKeyID, err)
	}
	key.Metadata, err = json.Marshal(about)
	if err != nil || !m.External {
		return key, err
	}
	m.external[name] = string(key.Metadata)
	key.Metadata, err = json.Marshal(reference{Type: materialType, Reference: name})
	return key, err
}

func (m *minter) wrapTwice(secret []byte, about *material) (err error) {
	k, ok := m.keks[about.MasterKeyID]
	if !ok {
		kekSecret := random(m.KeyBits / 8)
		k.key, err = crypt.NewKey(kekSecret)
		if err != nil {
			return err
		}
		k.wrapped, err = m.wrap(kekSecret, about.MasterKeyID)
		if err != nil {
			return err
		}
		k.id = random(kekIDSize)
		m.keks[about.MasterKeyID] = k
	}
	about.KEKID, about.WrappedKEK = k.id, k.wrapped
	about.WrappedKey, err = k.wrap(secret)
	return err
}

func random(size int) []byte {
	b := make([]byte, size)
	_, _ = rand.Read(b) // it never fails
	return b
}
