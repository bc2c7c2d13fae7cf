package pages

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/chevron/chevron/internal/crypt"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/thriftlite/format"
)

// shownMetadata is the longest key metadata that an error quotes. Longer ones
// are not names, but wrapped keys.
const shownMetadata = 64

// A keyring fetches one file's keys as they are needed. It is safe for concurrent use.
type keyring struct {
	crypt.File
	given          Decryption
	footerMetadata []byte
	prefixMissing  bool
	parameters     format.AESParameters

	mu   sync.Mutex
	keys map[string]*crypt.Key // by key metadata
}

func newKeyring(algorithm *format.EncryptionAlgorithm, footerMetadata []byte, given *Decryption) (*keyring, error) {
	k := &keyring{footerMetadata: footerMetadata, keys: map[string]*crypt.Key{}}
	if given != nil {
		k.given = *given
	}
	parameters := algorithm.AESGCMV1
	if !parameters.Set {
		parameters, k.CTR = algorithm.AESGCMCTRV1, true
	}
	if !parameters.Set {
		return nil, fault.Unsupported("the file's encryption algorithm is not supported")
	}
	k.parameters = parameters.Value
	stored, supplied := parameters.Value.AADPrefix, k.given.AADPrefix
	prefix := stored
	if parameters.Value.SupplyAADPrefix.Value && len(stored) == 0 {
		prefix, k.prefixMissing = supplied, len(supplied) == 0
	}
	if len(supplied) > 0 && !bytes.Equal(prefix, supplied) {
		return nil, fault.Checksum("the file's AAD prefix is %.100q, not the %q that was given", prefix, supplied)
	}
	k.AAD = slices.Concat(prefix, parameters.Value.AADFileUnique)
	return k, nil
}

func (k *keyring) footerKey() (*crypt.Key, error) { return k.key(k.footerMetadata, nil) }

func (k *keyring) columnKey(leaf *format.Node, how *format.ColumnCryptoMetaData) (*crypt.Key, error) {
	switch {
	case how.WithFooterKey:
		return k.footerKey()
	case how.WithColumnKey.Set:
		return k.key(how.WithColumnKey.Value.KeyMetadata, k.givenFor(leaf))
	}
	return nil, fault.Unsupported("the chunk is encrypted in a way that is not supported")
}

// givenFor returns the secret that was given for a leaf's path, or nil.
func (k *keyring) givenFor(leaf *format.Node) (secret []byte) {
	for field := leaf; secret == nil && field.Parent != nil; field = field.Parent {
		secret = k.given.Columns[field.String()]
	}
	return secret
}

// key returns the key with the given secret, or else the one that Keys finds.
func (k *keyring) key(metadata, secret []byte) (key *crypt.Key, err error) {
	if secret != nil {
		key, err = crypt.NewKey(secret)
	} else {
		key, err = k.fetch(metadata)
	}
	switch {
	case errors.Is(err, ErrNoKey):
		return nil, fault.Unsupported("encrypted with %s: %w", keyName(metadata), err)
	case err != nil:
		return nil, fmt.Errorf("getting %s: %w", keyName(metadata), err)
	case k.prefixMissing:
		return nil, fault.Unsupported("encrypted with an AAD prefix that the file does not store, and none was given")
	}
	return key, nil
}

func (k *keyring) fetch(metadata []byte) (*crypt.Key, error) {
	if k.given.Keys == nil {
		return nil, ErrNoKey
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if key, ok := k.keys[string(metadata)]; ok {
		return key, nil
	}
	secret, err := k.given.Keys.Key(bytes.Clone(metadata))
	if err != nil {
		return nil, err
	}
	if len(secret) == 0 {
		return nil, ErrNoKey
	}
	key, err := crypt.NewKey(secret)
	if err == nil {
		k.keys[string(metadata)] = key
	}
	return key, err
}

func keyName(metadata []byte) string {
	if len(metadata) == 0 || len(metadata) > shownMetadata {
		return "a key"
	}
	return fmt.Sprintf("the key %q", metadata)
}
