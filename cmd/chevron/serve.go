package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"net"
	"os"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/pqflight"
	"github.com/chevron/chevron/pqarrow/store"
)

type serveFlags struct {
	access       accessFlags
	open         openFlags
	service      pqflight.Options
	budget       pqarrow.BudgetOptions
	requestBytes int
	grace        time.Duration
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve DIR",
		Short: "Serve a directory over Arrow Flight",
		Long: `Serve the Parquet files below DIR, a directory or a URL, over Arrow Flight.

A path descriptor names a file, a folder or a glob below DIR. A command descriptor
is JSON: {"path": "trips", "columns": ["fare"], "where": "fare > 10"}.

By default the server is read-only, and only this machine can reach it.`,
		Example: `  chevron serve data/
  chevron serve s3://bucket/data --addr :8815 --token-file token --tls-cert cert.pem --tls-key key.pem`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.service.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			defer limitHeap(f.budget.Memory)()
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal ends the process at once
			return f.serve(ctx, args[0])
		},
	}
	f.access.register(cmd)
	cmd.Flags().BoolVar(&f.service.Writable, "writable", false, "let DoPut write Parquet files below DIR")
	dictionariesFlag(cmd, &f.service.Dictionaries)
	dropUnusedFlag(cmd, &f.service.DropUnusedEntries)
	choiceFlag(cmd, &f.service.Compression, "compression", "compress what is sent: none (default), lz4 or zstd",
		option[pqflight.Compression]{"none", pqflight.Uncompressed},
		option[pqflight.Compression]{"lz4", pqflight.LZ4},
		option[pqflight.Compression]{"zstd", pqflight.Zstd})
	sizeFlag(cmd, &f.service.SplitBytes, "split-bytes", "Parquet for each endpoint (default 128MiB)")
	countFlag(cmd, &f.service.Streams, "streams", "most calls at once (default 128)")
	sizeFlag(cmd, &f.budget.Memory, "memory", "memory that all calls share (default 1GiB)")
	countFlag(cmd, &f.budget.Threads, "threads", "threads that all calls share (default: one for each core)")
	sizeFlag(cmd, &f.requestBytes, "request-bytes", "largest message taken (default 4MiB, or 64MiB with --writable)")
	cmd.Flags().DurationVar(&f.grace, "grace", 10*time.Second, "how long calls may go on after a signal to stop")
	trustFlag(cmd, &f.open.parquet.TrustStatistics)
	f.open.register(cmd)
	return cmd
}

func (f *serveFlags) serve(ctx context.Context, dir string) (err error) {
	f.service.Token, err = f.access.token()
	if err != nil {
		return err
	}
	address, err := f.access.address(f.service.Token != "")
	if err != nil {
		return err
	}
	security, err := f.access.security()
	if err != nil {
		return err
	}
	f.service.Open, err = f.open.options()
	if err != nil {
		return err
	}
	f.budget.Memory = cmp.Or(f.budget.Memory, 1<<30)
	f.service.Budget, err = pqarrow.NewBudget(&f.budget)
	if err != nil {
		return err
	}
	served, err := f.open.locate(ctx, dir)
	if err != nil {
		return err
	}
	files, folder := served.store, served.key
	if files == store.Dir("") {
		root, err := os.OpenRoot(folder)
		if err != nil {
			return err
		}
		defer root.Close()
		files, folder = store.Root(root), ""
	}
	f.service.Folder, f.service.RawTableFiles = folder, f.open.rawTableFiles
	service, err := pqflight.NewService(files, &f.service)
	if err != nil {
		return err
	}
	server := grpc.NewServer(append(f.limits(), grpc.Creds(security))...)
	flight.RegisterFlightServiceServer(server, service)
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	f.access.announce(f.service.Logger, listener.Addr(), f.service.Writable)
	return f.runUntilDone(ctx, server, listener)
}

func (f *serveFlags) limits() []grpc.ServerOption {
	requestBytes := 4 << 20
	if f.service.Writable {
		requestBytes = 64 << 20 // clients send a batch as one message, whatever its size
	}
	const spareStreams = 128 // so that the service refuses a call before a connection queues it
	return []grpc.ServerOption{
		grpc.MaxRecvMsgSize(cmp.Or(f.requestBytes, requestBytes)),
		grpc.MaxHeaderListSize(64 << 10),
		grpc.MaxConcurrentStreams(uint32(min(cmp.Or(f.service.Streams, spareStreams), math.MaxInt32-spareStreams) + spareStreams)),
		// A client that vanishes would otherwise hold its calls for two hours.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
		// An upload that is cut off removes its file before the process ends.
		grpc.WaitForHandlers(true),
	}
}

// runUntilDone serves until ctx ends, and then gives the running calls their grace.
func (f *serveFlags) runUntilDone(ctx context.Context, server *grpc.Server, listener net.Listener) error {
	checks := health.NewServer()
	healthpb.RegisterHealthServer(server, checks)
	defer server.Stop()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	f.service.Logger.Info("stopping", "grace", f.grace)
	checks.Shutdown()
	defer time.AfterFunc(f.grace, server.Stop).Stop()
	server.GracefulStop()
	if err := <-failed; !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}
