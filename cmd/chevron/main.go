// Chevron prints, converts, inspects and serves Parquet files. It holds only flags
// and printing: the work is done by pqarrow and its packages.
//
// Each command is in the file of its name. Those that read rows share input.go,
// which finds the files, and read.go, which selects from them.
package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	_ "time/tzdata" // zoned times must not depend on the machine

	"github.com/spf13/cobra"
)

// version is set by `make dist`.
var version string

func main() {
	signal.Ignore(syscall.SIGPIPE) // the write's error says as much
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, newConsole(os.Stdout), newConsole(os.Stderr)))
}

// run returns the exit status.
func run(ctx context.Context, args []string, stdin *os.File, stdout, stderr *console) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = usageError{err}
	}
	if err == nil && !started && !cmd.Flags().Changed("help") && !cmd.Flags().Changed("version") {
		return exitUsage // no command was named, and cobra has listed them
	}
	return complain(cmd, err)
}

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "chevron",
		Short: "Print, convert, inspect and serve Parquet files",
		Long: `Chevron prints, converts, inspects and serves Parquet files.

A PATH is a file, a directory, a glob, an http(s) or s3 URL, or - for standard input.`,
		Example: `  chevron cat trips.parquet --limit 10
  chevron agg trips/ 'count(*)' 'max(fare)' --where "vendor = 'A'"
  chevron convert trips.parquet trips.arrow`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newCatCommand(), newConvertCommand(), newRewriteCommand(), newAggCommand(), newDiffCommand(), newSchemaCommand(),
		newMetaCommand(), newPagesCommand(), newVerifyCommand(), newRecoverCommand(), newServeCommand())
	for _, cmd := range root.Commands() {
		cmd.Flags().SortFlags = false
	}
	return root
}

func buildVersion() string {
	module := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Version
	}
	return cmp.Or(version, module, "(devel)")
}

// interruptible returns a context that Ctrl-C ends, for a command that must clean
// up. The others just die.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}
