package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/chevron/chevron/cmd/chevron/internal/render"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
)

const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130 // as a shell reports Ctrl-C
)

var errInterrupted = errors.New("interrupted")

// A usageError is the command line's fault, whatever the files hold.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// An exitError ends a command with a status of its own, in silence if there is no cause.
type exitError struct {
	status int
	cause  error
}

func (e exitError) Error() string { return fmt.Sprint(e.cause) }

// complain prints what a command ended with, and returns its exit status.
func complain(cmd *cobra.Command, err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		complain(cmd, exit.cause)
		return exit.status
	}
	if err == nil || errors.Is(err, errClosedPipe) {
		return exitDone
	}
	if errors.As(err, new(usageError)) {
		cmd.PrintErr("chevron: ")
		for line := range strings.SplitSeq(strings.TrimSpace(describe(cmd, err)), "\n") {
			cmd.PrintErrln(render.Escape(strings.ReplaceAll(line, "\t", "  ")))
		}
		cmd.PrintErrf("Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	cmd.PrintErrln("chevron:", render.Escape(describe(cmd, err)))
	if errors.Is(err, errInterrupted) {
		return exitInterrupted
	}
	return exitFailed
}

// flagsFor has the options whose flags go by other names.
var flagsFor = map[fault.Option]string{
	"WriteOptions.Existing": "--append or --overwrite",
	"WriteOptions.Columns":  "--bloom, --encoding or --column-codec",
	"Options.ColumnCodecs":  "--column-codec",
	"Options.Encryption":    "--footer-key",
}

// describe names flags where the library's error names the options behind them.
func describe(cmd *cobra.Command, err error) string {
	var flags []option[string]
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, option[string]{flag.Name, "--" + flag.Name}) })
	text := fault.Describe(err, func(name fault.Option) string {
		owner, field, _ := strings.Cut(string(name), ".")
		if owner == "Limits" {
			return "--max " + field
		}
		flag, _ := choose(field, flags)
		return cmp.Or(flagsFor[name], flag, string(name))
	})
	if errors.Is(err, pages.ErrNoKey) {
		text += " (see --keys)"
	}
	return text
}

// needs is for a command that takes at least n arguments.
func needs(n int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < n {
			return fmt.Errorf("%s needs %s", cmd.Name(), what)
		}
		return nil
	}
}
