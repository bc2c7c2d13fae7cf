package main

import (
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
)

const (
	mainKey  = "30313233343536373839616263646566" // "0123456789abcdef"
	bothKeys = `{"keys": {"main": "` + mainKey + `", "names": "` + mainKey + mainKey + `"}}`
)

func TestEncryptedOutput(t *testing.T) {
	keys := saved(t, "keys.json", bothKeys)
	secret := converted(t, sample, "a.parquet.encrypted", "--keys", keys, "--footer-key", "main", "--codec", "none")
	if content := contentOf(t, secret); !strings.HasPrefix(content, "PARE") || strings.Contains(content, "Mercury") {
		t.Errorf("it is not encrypted: %q", content)
	}
	f, err := pqarrow.Open(t.Context(), secret, &pqarrow.OpenOptions{Decryption: &pages.Decryption{Keys: pages.KeyMap{"main": []byte("0123456789abcdef")}}})
	check(t, err)
	check(t, f.Close())

	hasIDs(t, allIDs, secret, "--keys", keys)
	hasIDs(t, allIDs, converted(t, secret, "plain.parquet", "--keys", keys))
	for _, args := range [][]string{{"cat"}, {"schema"}, {"meta"}, {"pages"}, {"agg", "count(*)"}} {
		args = append([]string{args[0], secret}, args[1:]...)
		chevron(t, args...).fails(1, `the key "main": no key was given (see --keys)`)
		chevron(t, append(args, "--keys", keys)...).ok()
	}
	chevron(t, "verify", secret, "--keys", keys).shows("ok, 8 rows")
	chevron(t, "cat", secret, "--keys", saved(t, "wrong.json", strings.ReplaceAll(bothKeys, "66", "67"))).fails(1, "wrong")
	chevron(t, "convert", sample, scratch(t, "a.parquet"), "--keys", keys, "--footer-key", "mian").fails(1, `no key named "mian"`)
}

func TestColumnKeysWithPlaintextFooter(t *testing.T) {
	keys := saved(t, "keys.json", bothKeys)
	partly := converted(t, sample, "a.parquet", "--keys", keys, "--footer-key", "main", "--column-key", "planet=names", "--plaintext-footer", "--ctr")
	hasIDs(t, allIDs, partly)
	chevron(t, "cat", partly).fails(1, `column "planet": encrypted with the key "names"`)
	chevron(t, "cat", partly, "--keys", keys).shows("Mercury")
	hasMembers(t, chevron(t, "meta", partly, "--format=jsonl").records("column")[1], `{"has": ["encryption"], "values": 8, "min": null}`)
}

func TestAADPrefix(t *testing.T) {
	prefixed := saved(t, "keys.json", `{"aad_prefix": "planets", `+bothKeys[1:])
	secret := converted(t, sample, "a.parquet", "--keys", prefixed, "--footer-key", "main", "--omit-aad-prefix")
	hasIDs(t, allIDs, secret, "--keys", prefixed)
	chevron(t, "cat", secret, "--keys", saved(t, "keys.json", bothKeys)).fails(1, "AAD prefix")
}

func TestKeyFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"\ufeff" + bothKeys + "\r\n",
		string(cast.Bytes(utf16.Encode([]rune("\ufeff" + bothKeys)))),
		`{"keys": {"main": " 0x` + mainKey + ` "}, "aad_prefix": null}`,
	} {
		if file, err := parseKeyFile([]byte(text)); err != nil || string(file.keys["main"]) != "0123456789abcdef" {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestKeysStayOutOfErrors(t *testing.T) {
	refuses := func(r result, message string) {
		t.Helper()
		if r.status == 0 || !strings.Contains(r.stderr, message) || strings.Contains(r.stderr, mainKey[:8]) {
			t.Errorf("got status %d and %q, want %q", r.status, r.stderr, message)
		}
	}
	for text, message := range map[string]string{
		"":                                        "the file is empty",
		`{"keys": {}}`:                            "it has no keys",
		`{"aad": "a", ` + bothKeys[1:]:            `the member "aad" is unknown`,
		`{"` + mainKey + `": "a"}`:                "looks like a key",
		bothKeys + bothKeys:                       "line 1 is not valid JSON",
		"{\"keys\":\n{\"main\": x}}":              "line 2 is not valid JSON",
		`{"keys": {"main": ` + mainKey + `}}`:     "line 1 has a value of the wrong type",
		`{"keys": {"main": "` + mainKey + `00"}}`: `the key named "main" is not 32, 48 or 64 hex digits`,
		`{"keys": {"` + mainKey + `": "main"}}`:   "looks like a key",
	} {
		refuses(chevron(t, "cat", sample, "--keys", saved(t, "keys.json", text)), message)
	}
	refuses(chevron(t, "cat", sample, "--keys", bothKeys), "the name of a file")
	refuses(chevron(t, "convert", sample, "-", "--keys", saved(t, "keys.json", bothKeys), "--footer-key", mainKey), "looks like a key")
}
