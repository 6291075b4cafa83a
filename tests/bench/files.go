package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/replyslip-go/replyslip/tests/seaweed"
)

const (
	fileMegabytes = 100
	// plainRowBytes is the size of each row of the plain write to Postgres.
	plainRowBytes = 1 << 20
)

// route is one way to store content and to get it back.
type route struct {
	name string
	// upload returns a name by which download finds the content.
	upload   func(content []byte) (id string)
	download func(id string, into io.Writer)
	// relay is empty for a plain route.
	relay relay
}

// files compares a large file's way through the relay with the least that HTTP and Postgres must do for it.
func (b *bench) files() {
	routes := []route{
		b.plainHTTP(),
		b.plainPostgres(),
		b.throughRelay("The relay, in Postgres", b.serve()),
	}
	if _, err := seaweed.Program(); err != nil {
		report("without S3: %v", err)
	} else {
		routes = append(routes, b.throughRelay("The relay, in SeaweedFS", b.serveOnS3()))
	}
	memoryBefore := make([]float64, len(routes))
	for i, r := range routes {
		memoryBefore[i] = b.megabytes(r.relay, "VmRSS")
	}

	content := make([]byte, fileMegabytes*1e6)
	rand.Read(content)
	uploads := make([][]time.Duration, len(routes))
	downloads := make([][]time.Duration, len(routes))
	for range *rounds {
		for i, r := range routes {
			up, down := b.roundTrip(r, content)
			uploads[i] = append(uploads[i], up)
			downloads[i] = append(downloads[i], down)
		}
	}

	for i, r := range routes {
		report("%s: up %s, down %s", r.name, speeds(uploads[i]), speeds(downloads[i]))
		if len(r.relay.processes) > 0 {
			report("  at most %.0f MB more memory", b.megabytes(r.relay, "VmHWM")-memoryBefore[i])
		}
	}
}

// roundTrip times an upload and its download, and checks the bytes afterwards.
func (b *bench) roundTrip(r route, content []byte) (up, down time.Duration) {
	b.exec("checkpoint")
	// Writing to the buffer once keeps its page faults out of the download's time.
	received := bytes.NewBuffer(bytes.Repeat([]byte{1}, len(content)+bytes.MinRead))
	received.Reset()

	began := time.Now()
	id := r.upload(content)
	up = time.Since(began)
	began = time.Now()
	r.download(id, received)
	down = time.Since(began)

	if !bytes.Equal(content, received.Bytes()) {
		b.check(errors.New(r.name + ": other bytes came back"))
	}
	return up, down
}

func speeds(spans []time.Duration) string {
	speed := func(span time.Duration) float64 { return fileMegabytes / span.Seconds() }
	return fmt.Sprintf("%.0f MB/s (%.0f to %.0f)",
		speed(median(spans)), speed(slices.Max(spans)), speed(slices.Min(spans)))
}

// plainHTTP copies to and from a server's memory.
func (b *bench) plainHTTP() route {
	stored := bytes.NewBuffer(bytes.Repeat([]byte{1}, fileMegabytes*1e6+bytes.MinRead))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		// Either failure shows as other bytes coming back.
		if req.Method == http.MethodGet {
			_, _ = w.Write(stored.Bytes())
			return
		}
		stored.Reset()
		_, _ = stored.ReadFrom(req.Body)
	}))
	b.atEnd(server.Close)
	return route{
		name: "Plain HTTP",
		upload: func(content []byte) string {
			b.transfer(http.MethodPost, server.URL, "", content, io.Discard)
			return ""
		},
		download: func(_ string, into io.Writer) { b.transfer(http.MethodGet, server.URL, "", nil, into) },
	}
}

// plainPostgres writes uncompressed rows in one transaction, and reads them back with one query.
func (b *bench) plainPostgres() route {
	b.exec(`create table plain_rows (id text, position int, data bytea, primary key (id, position));
		alter table plain_rows alter column data set storage external`)
	return route{name: "Plain Postgres", upload: b.writeRows, download: b.readRows}
}

func (b *bench) writeRows(content []byte) (id string) {
	id = rand.Text()
	tx, err := b.db.Begin(b.ctx)
	b.check(err)
	defer tx.Rollback(b.ctx) //nolint:errcheck // It fails after the commit.
	for position, row := range slices.Collect(slices.Chunk(content, plainRowBytes)) {
		_, err := tx.Exec(b.ctx, "insert into plain_rows values ($1, $2, $3)", id, position, row)
		b.check(err)
	}
	b.check(tx.Commit(b.ctx))
	return id
}

func (b *bench) readRows(id string, into io.Writer) {
	rows, err := b.db.Query(b.ctx, "select data from plain_rows where id = $1 order by position", id)
	b.check(err)
	defer rows.Close()
	for rows.Next() {
		_, err := into.Write(rows.RawValues()[0])
		b.check(err)
	}
	b.check(rows.Err())
}

// serveOnS3 starts a second relay, on a database of its own, whose files go to SeaweedFS.
func (b *bench) serveOnS3() relay {
	server, err := seaweed.Start(b.ctx)
	b.check(err)
	b.atEnd(server.Stop)
	db := b.emptyDatabase("bench_s3")
	settings := relaySettings(db)
	settings["REPLYSLIP_FILES_URL"] = server.FilesURL()
	return b.serveWithSettings(b.binary("replyslip"), db, settings)
}

func (b *bench) throughRelay(name string, r relay) route {
	key := b.newAgents(r, 1, 1, nil)[0].key
	return route{
		name:  name,
		relay: r,
		upload: func(content []byte) string {
			var reply bytes.Buffer
			b.transfer(http.MethodPost, r.url+"/api/v1/files?name=bench.bin", key, content, &reply)
			return gjson.Get(reply.String(), "file.id").Str
		},
		download: func(id string, into io.Writer) {
			b.transfer(http.MethodGet, r.url+"/api/v1/files/"+id+"/content", key, nil, into)
		},
	}
}

// transfer makes a request that must succeed, and streams its reply.
func (b *bench) transfer(method, url, key string, body []byte, reply io.Writer) {
	req, err := http.NewRequestWithContext(b.ctx, method, url, bytes.NewReader(body))
	b.check(err)
	req.Header.Set("Authorization", "Bearer "+key)
	res, err := http.DefaultClient.Do(req)
	b.check(err)
	defer res.Body.Close()
	if res.StatusCode >= http.StatusMultipleChoices {
		b.check(fmt.Errorf("%s %s: %s", method, url, res.Status))
	}
	_, err = io.Copy(reply, res.Body)
	b.check(err)
}
