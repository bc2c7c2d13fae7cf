package pqflight

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const handshake = "Handshake"

// Handshake gives a client that knows the token as a password the header for its other calls.
func (s *service) Handshake(stream flight.FlightService_HandshakeServer) error {
	return s.serve(stream.Context(), handshake, func(*call) error {
		err := stream.SendHeader(metadata.Pairs("authorization", "Bearer "+cmp.Or(s.Token, "anonymous")))
		// pyarrow takes it for a failure if the call ends before it has closed its side.
		for err == nil {
			if _, err = stream.Recv(); err == nil {
				err = stream.Send(&flight.HandshakeResponse{})
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
}

func (s *service) authenticate(ctx context.Context, method string) error {
	// Digests have one length, so the time taken does not give the token's away.
	want, got := sha256.Sum256([]byte(s.Token)), sha256.Sum256([]byte(tokenOf(ctx, method)))
	switch {
	case s.Token == "" || subtle.ConstantTimeCompare(want[:], got[:]) == 1:
		return nil
	case method == handshake:
		return status.Error(codes.Unauthenticated, "the password must be the server's token")
	}
	return status.Error(codes.Unauthenticated, `the call needs the header "authorization: Bearer <token>", with the server's token`)
}

func tokenOf(ctx context.Context, method string) string {
	headers := metadata.ValueFromIncomingContext(ctx, "authorization")
	if len(headers) != 1 {
		return ""
	}
	switch scheme, given, _ := strings.Cut(headers[0], " "); {
	case strings.EqualFold(scheme, "Bearer"):
		return given
	case strings.EqualFold(scheme, "Basic") && method == handshake:
		if decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(given, "=")); err == nil { // arrow-go does not pad
			_, password, _ := strings.Cut(string(decoded), ":")
			return password
		}
	}
	return ""
}
