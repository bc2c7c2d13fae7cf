package pqflight_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/pqflight"
	"github.com/chevron/chevron/pqarrow/store"
)

func asJSON(t testing.TB, value any) string {
	text, err := json.Marshal(value)
	check(t, err)
	return string(text)
}

// ticketOf returns a ticket as a client might write it for a split.
func ticketOf(t testing.TB, split dataset.Split) string {
	return asJSON(t, map[string]any{"split": split})
}

// everyRead asks for a name in each way that there is to read one.
func (c client) everyRead(ctx context.Context, t *testing.T, name string) []error {
	query := asJSON(t, map[string]string{"path": name})
	_, byPath := c.GetFlightInfo(ctx, path(name))
	_, byLevels := c.GetSchema(ctx, path(strings.Split(name, "/")...))
	_, byCommand := c.GetFlightInfo(ctx, command(query))
	_, byQuery := c.get(ctx, query)
	_, bySplit := c.get(ctx, ticketOf(t, dataset.Split{Pieces: []dataset.Piece{{Name: name, Base: len(name)}}}))
	_, byCriteria := c.list(ctx, name)
	return []error{byPath, byLevels, byCommand, byQuery, bySplit, byCriteria}
}

func TestNoNameLeadsOutOfTheRoot(t *testing.T) {
	outside := t.TempDir()
	root := filepath.Join(outside, "root")
	writeFile(t, outside, "secret.parquet", trips(0, 3), nil)
	writeFile(t, root, "in/a.parquet", trips(0, 3), nil)
	web := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Error("the server fetched", r.URL) }))
	defer web.Close()
	// This store would follow any of the names, so it is the service that refuses them.
	c := dial(t, listen(t, newService(t, store.Dir(""), pqflight.Options{Folder: root, Writable: true})))
	for _, name := range []string{
		"..", "../secret.parquet", "in/../../secret.parquet", "../*.parquet", "*/../../secret.parquet", "/",
		filepath.Join(outside, "secret.parquet"), "file://" + outside + "/secret.parquet", web.URL + "/a.parquet", "in/a\x00.parquet",
	} {
		for _, err := range append(c.everyRead(t.Context(), t, name), c.put(t, path(name), encodeTrips(t, 4))) {
			wantCode(t, err, codes.InvalidArgument, "below the root")
		}
	}
	wantFiles(t, outside, "root/in/a.parquet", "secret.parquet")
}

func TestNoLinkLeadsOutOfTheRoot(t *testing.T) {
	outside, root := t.TempDir(), t.TempDir()
	writeFile(t, outside, "secret.parquet", trips(0, 3), nil)
	writeFile(t, root, "table/a.parquet", trips(0, 5), nil)
	for link, target := range map[string]string{
		"absolute.parquet": filepath.Join(outside, "secret.parquet"),
		"table/b.parquet":  filepath.Join("..", "..", filepath.Base(outside), "secret.parquet"),
		"out":              outside,
		"inside.parquet":   "table/a.parquet",
	} {
		check(t, os.Symlink(target, filepath.Join(root, link)))
	}
	c := serve(t, root, writable)
	for _, name := range []string{"absolute.parquet", "table/b.parquet", "out", "out/secret.parquet", "out/*"} {
		for _, err := range c.everyRead(t.Context(), t, name) {
			wantCode(t, err, codes.PermissionDenied, "")
		}
	}
	_, err := c.GetFlightInfo(t.Context(), path("table"))
	wantCode(t, err, codes.PermissionDenied, "table/b.parquet")
	for _, name := range []string{"absolute.parquet", "out/new.parquet", "out/deeper/new.parquet"} {
		wantCode(t, c.put(t, command(`{"path": "`+name+`", "replace": true}`), encodeTrips(t, 4)), codes.PermissionDenied, "")
	}
	wantFiles(t, outside, "secret.parquet")
	wantTrips(t, outside, "secret.parquet", 3)

	flights, err := c.list(t.Context(), "")
	if check(t, err); len(flights) != 2 || flights[0].TotalRecords != 5 || flights[1].TotalRecords != 5 {
		t.Errorf("got %v, want inside.parquet and table/a.parquet", flights)
	}
}

func TestEveryCallNeedsTheToken(t *testing.T) {
	dir := t.TempDir()
	c := serve(t, dir, pqflight.Options{Token: "sesame", Writable: true})
	for _, header := range []string{"", "sesame", "Bearer", "Bearer sesam", "Bearer sesame2", "Basic sesame"} {
		ctx := t.Context()
		if header != "" {
			ctx = metadata.AppendToOutgoingContext(ctx, "authorization", header)
		}
		_, put := finishPut(c.startPut(ctx, t, path("a.parquet"), encodeTrips(t, 4)))
		for _, err := range append(c.everyRead(ctx, t, "a.parquet"), put) {
			wantCode(t, err, codes.Unauthenticated, "Bearer")
		}
	}
	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "bearer sesame")
	_, err := finishPut(c.startPut(ctx, t, path("a.parquet"), encodeTrips(t, 4)))
	check(t, err)
	_, err = c.GetSchema(ctx, path("a.parquet"))
	check(t, err)
}

func TestBadRequestsGetTheirCodes(t *testing.T) {
	dir := sampleDir(t)
	whole, err := os.ReadFile(filepath.Join(dir, "trips.parquet"))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "cut.parquet"), whole[:len(whole)/2], 0o666))
	c := serve(t, dir, pqflight.Options{})
	for _, bad := range []struct {
		text  string
		code  codes.Code
		words string
	}{
		{`trips.parquet`, codes.InvalidArgument, "not a JSON object"},
		{`null`, codes.InvalidArgument, "not a JSON object"},
		{"{\"path\": \"\xff\"}", codes.InvalidArgument, "not a JSON object"},
		{`{"path": "years"} {}`, codes.InvalidArgument, "follows"},
		{`{"path": "years", "filter": "id = 1"}`, codes.InvalidArgument, `"filter"`},
		{`{"path": "years", "columns": "id"}`, codes.InvalidArgument, "columns"},
		{`{"path": "years", "columns": ["fare"]}`, codes.InvalidArgument, `"fare"`},
		{`{"path": "trips.parquet", "columns": ["fare"]}`, codes.InvalidArgument, `"fare"`},
		{`{"path": "trips.parquet", "where": "id >"}`, codes.InvalidArgument, ""},
		{`{"path": "trips.parquet", "where": "fare > 1"}`, codes.InvalidArgument, `"fare"`},
		{`{"path": "trips.parquet", "where": "id = 'x'"}`, codes.InvalidArgument, `"id"`},
		{`{"path": "years", "where": "id = 'x'"}`, codes.InvalidArgument, `"id"`},
		{`{"path": "years/[a"}`, codes.InvalidArgument, "glob"},
		{`{"path": "` + strings.Repeat("a", 5000) + `"}`, codes.InvalidArgument, "longer than"},
		{`{"path": "` + strings.Repeat("a", 500) + `"}`, codes.InvalidArgument, ""},
		{`{"path": "nothing"}`, codes.NotFound, "nothing"},
		{`{"path": "trips.parquet/below"}`, codes.NotFound, "below"},
		{`{"path": "cut.parquet"}`, codes.DataLoss, "cut.parquet"},
	} {
		_, err := c.GetFlightInfo(t.Context(), command(bad.text))
		wantCode(t, err, bad.code, bad.words)
		_, err = c.GetSchema(t.Context(), command(bad.text))
		wantCode(t, err, bad.code, bad.words)
		_, err = c.get(t.Context(), bad.text)
		wantCode(t, err, bad.code, bad.words)
	}
	_, err = c.GetFlightInfo(t.Context(), &flight.FlightDescriptor{})
	wantCode(t, err, codes.InvalidArgument, "neither")
}

func TestADamagedPageEndsTheStreamWithDataLoss(t *testing.T) {
	dir := sampleDir(t)
	whole, err := os.ReadFile(filepath.Join(dir, "trips.parquet"))
	check(t, err)
	whole[bytes.Index(whole, []byte("Lima"))] ^= 1
	check(t, os.WriteFile(filepath.Join(dir, "trips.parquet"), whole, 0o666))
	_, err = serve(t, dir, pqflight.Options{}).get(t.Context(), `{"path": "trips.parquet"}`)
	wantCode(t, err, codes.DataLoss, `row group 0, column "city"`)
}

func TestATicketForAFileThatChangedIsAborted(t *testing.T) {
	dir := sampleDir(t)
	c := serve(t, dir, pqflight.Options{})
	ticket := c.info(t, path("trips.parquet")).Endpoint[0].Ticket.Ticket
	writeFile(t, dir, "trips.parquet", trips(0, 7), nil)
	_, err := c.get(t.Context(), string(ticket))
	wantCode(t, err, codes.Aborted, "trips.parquet")
}

func TestATicketCannotAskForMuchMemory(t *testing.T) {
	c := serve(t, sampleDir(t), pqflight.Options{})
	long, err := codecs.Gzip.Compress(nil, []byte("{"+strings.Repeat(" ", 5<<20)+"}"), 0)
	check(t, err)
	_, err = c.get(t.Context(), string(long))
	wantCode(t, err, codes.ResourceExhausted, "longer than")

	var issued struct{ Split dataset.Split }
	check(t, json.Unmarshal(c.info(t, path("trips.parquet")).Endpoint[0].Ticket.Ticket, &issued))
	huge := arrow.FixedSizeListOf(1<<30, arrow.FixedSizeListOf(1<<30, arrow.PrimitiveTypes.Int8))
	issued.Split.Schema, err = arrowschema.Encode(arrow.NewSchema([]arrow.Field{{Name: "absent", Type: huge, Nullable: true}}, nil))
	check(t, err)
	_, err = c.get(t.Context(), ticketOf(t, issued.Split))
	wantCode(t, err, codes.ResourceExhausted, "ticket's schema")
}

type brokenStore struct{ store.Store }

func (brokenStore) Open(context.Context, string) (store.Object, error) {
	return nil, errors.New("no answer from storage.example")
}

func TestAFailingStoreIsLoggedAndNotDescribedToTheClient(t *testing.T) {
	var log bytes.Buffer
	service := newService(t, brokenStore{}, pqflight.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	_, err := service.GetSchema(t.Context(), path("a\n\x1bc.parquet"))
	if wantCode(t, err, codes.Internal, "its log"); strings.Contains(fmt.Sprint(err), "storage.example") {
		t.Errorf("the client was told %v", err)
	}
	for _, want := range []string{`level=ERROR msg=GetSchema path="a\n\x1bc.parquet" code=Internal`, "storage.example"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("the log lacks %s:\n%s", want, &log)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, opts := range []pqflight.Options{{Streams: -1}, {SplitBytes: -1}, {Compression: 9}, {Dictionaries: 9}} {
		if _, err := pqflight.NewService(brokenStore{}, &opts); err == nil {
			t.Errorf("%+v was accepted", opts)
		}
	}
}
