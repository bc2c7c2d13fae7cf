package main

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// funcFlag adds a flag that set parses, so that a bad value is wrong usage.
func funcFlag(cmd *cobra.Command, name, kind, usage string, set func(text string) error) {
	cmd.Flags().Var(funcValue{kind, set}, name, usage)
}

type funcValue struct {
	kind string
	set  func(string) error
}

func (v funcValue) Set(text string) error { return v.set(text) }
func (v funcValue) Type() string          { return v.kind }
func (funcValue) String() string          { return "" }

// An option is one of the names that a flag takes.
type option[T any] struct {
	name  string
	value T
}

func choiceFlag[T any](cmd *cobra.Command, value *T, name, usage string, options ...option[T]) {
	funcFlag(cmd, name, "NAME", usage, func(text string) (err error) {
		*value, err = choose(text, options)
		return err
	})
	// This fails only for a flag that is missing or has completions.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(namesOf(options), cobra.ShellCompDirectiveNoFileComp))
}

var withoutSeparators = strings.NewReplacer("-", "", "_", "", " ", "")

// choose matches a name in any case, with or without dashes and underscores.
func choose[T any](name string, options []option[T]) (value T, err error) {
	for _, o := range options {
		if strings.EqualFold(withoutSeparators.Replace(o.name), withoutSeparators.Replace(name)) {
			return o.value, nil
		}
	}
	return value, fmt.Errorf("expected one of %s", strings.Join(namesOf(options), ", "))
}

func namesOf[T any](options []option[T]) (names []string) {
	for _, o := range options {
		names = append(names, o.name)
	}
	return names
}

// sizeFlag adds a flag for a number of bytes.
func sizeFlag[T int | int64](cmd *cobra.Command, value *T, name, usage string) {
	funcFlag(cmd, name, "SIZE", usage, setAmount(value))
}

// countFlag adds a flag for a number that is not negative.
func countFlag[T int | int64](cmd *cobra.Command, value *T, name, usage string) {
	funcFlag(cmd, name, "N", usage, setAmount(value))
}

var amountPattern = regexp.MustCompile(`^(\d[\d_]*(?:\.\d+)?) ?(?:([kmgt])(i?))?b?$`)

// setAmount reads 100, 1_000, 64k, 1.5GB or 256MiB.
func setAmount[T int | int64](value *T) func(string) error {
	return func(text string) error {
		wrong := errors.New("expected a whole number that is not negative, such as 5000, 10k or 64MiB")
		parts := amountPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
		if parts == nil {
			return wrong
		}
		amount, _ := new(big.Rat).SetString(strings.ReplaceAll(parts[1], "_", ""))
		step := big.NewRat(1000, 1)
		if parts[3] == "i" {
			step.SetInt64(1024)
		}
		if parts[2] != "" {
			for range strings.Index("kmgt", parts[2]) + 1 {
				amount.Mul(amount, step)
			}
		} else if strings.Contains(parts[1], ".") { // 1.000 may be meant as a thousand
			return wrong
		}
		if *value = T(amount.Num().Int64()); amount.Cmp(big.NewRat(int64(*value), 1)) != 0 {
			return wrong
		}
		return nil
	}
}

// listFlag adds a flag that can be repeated, and calls add for each of its items.
func listFlag(cmd *cobra.Command, name, kind, usage string, add func(item string) error) {
	funcFlag(cmd, name, kind, usage, func(text string) error {
		items, err := splitList(text)
		for i := 0; i < len(items) && err == nil; i++ {
			err = add(items[i])
		}
		return err
	})
}

// namesFlag adds a flag for a list of columns.
func namesFlag(cmd *cobra.Command, names *[]string, name, usage string) {
	listFlag(cmd, name, "a,b", usage, func(item string) error {
		*names = append(*names, unquote(item))
		return nil
	})
}

// pairsFlag adds a flag for a list of name=value.
func pairsFlag(cmd *cobra.Command, name, kind, usage string, set func(name, value string) error) {
	listFlag(cmd, name, kind, usage, func(item string) error {
		i := strings.LastIndexByte(item, '=')
		if i < 0 {
			return fmt.Errorf("expected %s", kind)
		}
		return set(unquote(strings.TrimSpace(item[:i])), strings.TrimSpace(item[i+1:]))
	})
}

// splitList cuts at the commas outside double quotes, and trims the items.
func splitList(text string) (items []string, err error) {
	quoted := false
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ',' && !quoted
	}) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	switch {
	case quoted:
		return nil, errors.New("a double quote is not closed")
	case items == nil:
		return nil, errors.New("the list is empty")
	}
	return items, nil
}

// unquote takes off double quotes, inside which two of them stand for one.
func unquote(name string) string {
	if len(name) < 2 || name[0] != '"' || name[len(name)-1] != '"' {
		return name
	}
	return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
}

// checkNeeds refuses the first flag of a pair without the second.
func checkNeeds(cmd *cobra.Command, pairs ...[2]string) error {
	for _, pair := range pairs {
		if given := cmd.Flags().Changed; given(pair[0]) && !given(pair[1]) {
			return usagef("--%s needs --%s", pair[0], pair[1])
		}
	}
	return nil
}
