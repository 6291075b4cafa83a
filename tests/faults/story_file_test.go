package faults

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	rt "github.com/replyslip-go/replyslip/tests/relaytest"
)

const otherBytes = "a file came back with other bytes"

var fileKind = kind{
	name:   "files",
	weight: 5,
	isSlow: true,
	isNew:  true,
	play:   playFiles,
	damage: []damage{{
		name: "a file has another's bytes",
		after: `update tasks.files set store_key = (select store_key from tasks.files where name = 'request-$number')
			where name = 'result-$number'`,
		want: []string{otherBytes},
	}, {
		name:  "a file is no longer attached",
		after: "update tasks.tasks set result_files = null where title = $title",
		want:  []string{"a task has lost its file"},
	}, {
		name:  "a file is swept",
		after: "update tasks.files set state = 'discarded' where name = 'request-$number'",
		want:  []string{"a file cannot be read: not_found"},
	}},
}

// upload is a file that the relay has acknowledged.
type upload struct{ id, hash string }

func (u upload) argument() string { return fmt.Sprintf(`,"files":[%q]`, u.id) }

func hashOf(content []byte) string {
	hash := sha256.Sum256(content)
	return hex.EncodeToString(hash[:])
}

// playFiles attaches a file to the request and another to the result. Most are small, and some take several chunks.
func playFiles(p *play) {
	size := 16 + p.random.IntN(16<<10)
	if p.random.IntN(20) == 0 {
		size += 1 << 20
	}
	asked := p.upload(p.sender, "request", size)
	task := p.send(p.sender, p.recipient.Name, asked.argument())
	fetched := p.call(downloadRequest(p.recipient.Key, asked))
	if fetched.ok() && hashOf(fetched.body) != asked.hash {
		p.complain(otherBytes)
	}
	answered := p.upload(p.recipient, "result", size)
	p.complete(p.recipient, task, p.number, answered.argument())

	// Each is read by the party that did not upload it.
	senderKey, recipientKey := p.sender.Key, p.recipient.Key
	p.verify = func(v *verdict) {
		verifyUnread(v)
		v.checkFile(asked, v.stored[0].Files, recipientKey)
		v.checkFile(answered, v.stored[0].ResultFiles, senderKey)
	}
}

// upload leaves an unattached file for each attempt whose reply is lost.
func (p *play) upload(by rt.Agent, name string, size int) upload {
	var key [32]byte
	copy(key[:], fmt.Sprint(name, p.number))
	content := make([]byte, size)
	_, _ = rand.NewChaCha8(key).Read(content)

	header := bearer(by.Key)
	header.Set("Content-Type", "application/octet-stream")
	path := fmt.Sprintf("/api/v1/files?name=%s-%d", name, p.number)
	stored := p.call(request{method: http.MethodPost, path: path, header: header, body: content})
	return upload{id: strings.Clone(stored.Get("file.id").Str), hash: hashOf(content)}
}

func downloadRequest(key string, file upload) request {
	return routeRequest(bearer(key), "GET /files/"+file.id+"/content", "")
}

// checkFile reads the bytes through the relay, since they may be in an object store.
func (v *verdict) checkFile(file upload, attached, key string) {
	if gjson.Get(attached, "0.id").Str != file.id || gjson.Get(attached, "0.sha256").Str != file.hash {
		v.complain("a task has lost its file")
		return
	}
	fetched := v.load.call(v.t.Context(), downloadRequest(key, file))
	if !fetched.ok() {
		v.complain("a file cannot be read: %s", fetched.code)
	} else if hashOf(fetched.body) != file.hash {
		v.complain(otherBytes)
	}
}
