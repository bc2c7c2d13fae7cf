package main

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/chevron/chevron/pages"
)

// A keyFile is what --keys names. No error quotes a part of it that may be a key.
type keyFile struct {
	keys      pages.KeyMap
	aadPrefix []byte
}

func readKeyFile(path string) (*keyFile, error) {
	text, err := os.ReadFile(path)
	if err != nil && (strings.Contains(path, "{") || parseKey(path) != nil) {
		return nil, usagef("--keys takes the name of a file, not keys")
	}
	if err != nil {
		return nil, fmt.Errorf("--keys: %w", err)
	}
	file, err := parseKeyFile(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

func parseKeyFile(text []byte) (*keyFile, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	var (
		members map[string]json.RawMessage
		content struct {
			Keys      map[string]string `json:"keys"`
			AADPrefix string            `json:"aad_prefix"`
		}
	)
	err = errors.Join(json.Unmarshal(text, &members), json.Unmarshal(text, &content))
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, notKeys("the file is empty")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, notKeys("line %d is not valid JSON", 1+bytes.Count(text[:syntax.Offset], []byte("\n")))
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, notKeys("line %d has a value of the wrong type", 1+bytes.Count(text[:wrong.Offset], []byte("\n")))
	}
	for name := range members { // a misspelt aad_prefix must not be left out of what is written
		if !strings.EqualFold(name, "keys") && !strings.EqualFold(name, "aad_prefix") {
			return nil, notKeys("the member %s is unknown", quoteName(name))
		}
	}
	if err != nil || len(content.Keys) == 0 {
		return nil, notKeys("it has no keys")
	}
	file := &keyFile{keys: pages.KeyMap{}}
	if content.AADPrefix != "" {
		file.aadPrefix = []byte(content.AADPrefix)
	}
	for name, digits := range content.Keys {
		file.keys[name] = parseKey(digits)
		if file.keys[name] == nil {
			return nil, fmt.Errorf("the key named %s is not 32, 48 or 64 hex digits", quoteName(name))
		}
	}
	return file, nil
}

func notKeys(format string, args ...any) error {
	return fmt.Errorf(format+`: expected {"keys": {"<key metadata>": "<hex key>"}, "aad_prefix": "<optional>"}`, args...)
}

// quoteName hides a key that was put in the place of a name.
func quoteName(name string) string {
	if parseKey(name) != nil {
		return "(hidden, as it looks like a key)"
	}
	return strconv.Quote(name)
}

// parseKey returns nil for what is not an AES key.
func parseKey(digits string) []byte {
	key, err := hex.DecodeString(strings.TrimPrefix(strings.TrimSpace(digits), "0x"))
	if n := len(key); err != nil || n != 16 && n != 24 && n != 32 {
		return nil
	}
	return key
}

// key returns a key to write with.
func (f *keyFile) key(name string) (pages.Key, error) {
	if f.keys[name] != nil {
		return pages.Key{Secret: f.keys[name], Metadata: []byte(name)}, nil
	}
	return pages.Key{}, fmt.Errorf("the key file has no key named %s", quoteName(name))
}
