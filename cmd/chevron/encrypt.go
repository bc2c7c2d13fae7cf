package main

import (
	"github.com/spf13/cobra"

	"github.com/chevron/chevron/pages"
)

// encryptionFlags say how the output is encrypted.
type encryptionFlags struct {
	how        pages.Encryption
	footerKey  string
	columnKeys map[string]string
}

func (f *encryptionFlags) register(cmd *cobra.Command) {
	flags, e := cmd.Flags(), &f.how
	flags.StringVar(&f.footerKey, "footer-key", "", "encrypt with the key of this `NAME` in --keys")
	f.columnKeys = map[string]string{}
	pairsFlag(cmd, "column-key", "a=NAME", "encrypt ONLY these columns, each with its key", func(column, name string) error {
		f.columnKeys[column] = name
		return nil
	})
	flags.BoolVar(&e.PlaintextFooter, "plaintext-footer", false, "sign the footer, and leave it readable")
	flags.BoolVar(&e.CTR, "ctr", false, "use AES_GCM_CTR_V1, which does not authenticate pages")
	flags.BoolVar(&e.OmitAADPrefix, "omit-aad-prefix", false, "keep the key file's aad_prefix out of the output")
}

// settle finds the keys. It returns nil if the flags ask for no encryption.
func (f *encryptionFlags) settle(cmd *cobra.Command, open *openFlags) (*pages.Encryption, error) {
	err := checkNeeds(cmd, [][2]string{
		{"footer-key", "keys"}, {"column-key", "footer-key"}, {"plaintext-footer", "footer-key"}, {"ctr", "footer-key"}, {"omit-aad-prefix", "footer-key"},
	}...)
	if err != nil || !cmd.Flags().Changed("footer-key") {
		return nil, err
	}
	if _, err := open.options(); err != nil {
		return nil, err
	}
	if open.keys == nil {
		return nil, usagef("--keys is empty")
	}
	e := &f.how
	e.AADPrefix, e.Columns = open.keys.aadPrefix, map[string]pages.Key{}
	for column, name := range f.columnKeys {
		e.Columns[column], err = open.keys.key(name)
		if err != nil {
			return nil, err
		}
	}
	e.Footer, err = open.keys.key(f.footerKey)
	return e, err
}
