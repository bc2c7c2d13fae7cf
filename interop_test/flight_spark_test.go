package interop

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"maps"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chevron/chevron/interop_test/internal/peer"
)

var loggedDoGet = regexp.MustCompile(`msg=DoGet path=\S+ code=OK rows=(\d+)`)

// rowsSent adds up a server's log.
func rowsSent(t *testing.T, log string) (rows int) {
	for _, match := range loggedDoGet.FindAllStringSubmatch(log, -1) {
		n, err := strconv.Atoi(match[1])
		check(t, err)
		rows += n
	}
	return rows
}

func TestSparkReadsThroughTwoServersAsItDoesByItself(t *testing.T) {
	python(t, peer.Spark)
	cluster, err := peer.Spark.Start() // a process has one session, and the others' is local
	check(t, err)
	defer func() { check(t, cluster.Close()) }()
	root, token := t.TempDir(), scratch(t, "token")
	check(t, os.WriteFile(token, []byte("sesame\n"), 0o600))
	check(t, cluster.Call(nil, "flight_spark.write_tables", root))
	// startTwo returns two new servers, and the options that name them.
	startTwo := func(t *testing.T) (a, b flightServer, _ options) {
		flags := []string{"--split-bytes", "1", "--token-file", token}
		a, b = startFlightServer(t, root, flags...), startFlightServer(t, root, flags...)
		return a, b, options{"servers": a.location + "," + b.location, "token": "sesame"}
	}

	pushed := func(filter string) [2]options { return [2]options{{"pushFilters": "true"}, {"filter": filter}} }
	for _, c := range []struct {
		name, path string
		query      [2]options // the source's options, and what flight_spark.compare does with them
		rows       int
	}{
		{"whole", "years", [2]options{nil, {}}, 400},
		{"INT96", "moments", [2]options{nil, {}}, 20},
		{"options", "years", [2]options{{"columns": "year,id", "where": "id >= 190 and id < 215"}, {"same": "id between 190 and 214"}}, 25},
		{"NaN and text", "years", pushed(`fare > 2.5 and id < 70 and city in ("O'ahu", 'Oslo') and year != 'late'`), 12},
		{"patterns", "years", pushed(`startswith(city, '50%_') and user.age <= 12 and price >= 1.00 and count > 0`), 9},
		{"times", "years", pushed(`at >= timestamp'2024-01-02 09:00' and day < date'2024-02-01' and fare is not null`), 6},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, b, with := startTwo(t)
			maps.Copy(with, c.query[0])
			var rows int
			check(t, cluster.Call(&rows, "flight_spark.compare", root, c.path, with, c.query[1]))
			fromA, fromB := rowsSent(t, a.stop()), rowsSent(t, b.stop())
			if rows != c.rows || fromA+fromB != rows || c.name == "whole" && fromA != fromB {
				t.Errorf("got %d rows, for which the servers sent %d and %d; want %d", rows, fromA, fromB, c.rows)
			}
		})
	}

	t.Run("one DataFrame filtered twice, with a server down", func(t *testing.T) {
		a, _, with := startTwo(t)
		a.stop()
		var rows int
		if check(t, cluster.Call(&rows, "flight_spark.reuse", root, with)); rows != 15 {
			t.Errorf("got %d rows, want 15", rows)
		}
		check(t, cluster.Call(nil, "flight_spark.compare", root, "moments", with, options{})) // which asks for the schema too
	})
	t.Run("over TLS", func(t *testing.T) {
		certificate, key := loopbackCertificate(t)
		server := startFlightServer(t, root, "--token-file", token, "--tls-cert", certificate, "--tls-key", key)
		with := options{"servers": server.location, "token": "sesame"}
		if err := cluster.Call(nil, "flight_spark.compare", root, "years", with, options{}); err == nil || !strings.Contains(err.Error(), "no Chevron server answers") {
			t.Errorf("an unknown certificate gave %v", err)
		}
		with["tlsRoots"] = certificate
		var rows int
		if check(t, cluster.Call(&rows, "flight_spark.compare", root, "years", with, options{})); rows != 400 {
			t.Errorf("got %d rows, want 400", rows)
		}
	})
	t.Run("a limit", func(t *testing.T) {
		a, _, with := startTwo(t)
		var rows int
		if check(t, cluster.Call(&rows, "flight_spark.limited", with, 7)); rows != 7 || rowsSent(t, a.stop()) != 7 {
			t.Errorf("got %d rows, or the server sent more", rows)
		}
	})
	var executors int
	if check(t, cluster.Call(&executors, "flight_spark.busy_executors")); executors != 2 {
		t.Errorf("%d executors did the work, want 2", executors)
	}
}

// loopbackCertificate returns the PEM files of one that signs itself, and of its key.
func loopbackCertificate(t *testing.T) (certificateFile, keyFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "loopback"}, IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	certificateFile, keyFile = scratch(t, "certificate.pem"), scratch(t, "key.pem")
	check(t, os.WriteFile(certificateFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	check(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
	return certificateFile, keyFile
}
