package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
)

const (
	jsonType = "application/json"
	// renewEvery spares most writes the cost of setting a deadline.
	renewEvery = time.Second
)

// response is an http.ResponseWriter that keeps its Outcome.
type response struct {
	http.ResponseWriter
	outcome Outcome
	// clientGone is set once a write has failed.
	clientGone bool

	writeTimeout time.Duration
	renewed      time.Time
}

func newResponse(w http.ResponseWriter, writeTimeout time.Duration) *response {
	return &response{ResponseWriter: w, outcome: Outcome{Status: http.StatusOK}, writeTimeout: writeTimeout}
}

func (r *response) WriteHeader(status int) {
	r.outcome.Status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) Write(p []byte) (int, error) {
	r.renewDeadline()
	n, err := r.ResponseWriter.Write(p)
	r.outcome.Bytes += int64(n)
	if err != nil {
		r.clientGone = true
	}
	return n, err
}

func (r *response) renewDeadline() {
	now := time.Now()
	if r.writeTimeout == 0 || now.Sub(r.renewed) <= renewEvery {
		return
	}
	r.renewed = now
	// If this fails, so does the write.
	_ = http.NewResponseController(r.ResponseWriter).SetWriteDeadline(now.Add(r.writeTimeout))
}

// describe sets the headers of a manifest or a blob.
func (r *response) describe(content digest.Digest, mediaType string) {
	r.Header().Set("Content-Type", mediaType)
	r.Header().Set("Docker-Content-Digest", content.String())
	r.Header().Set("ETag", `"`+content.String()+`"`)
}

func (r *response) sendJSON(status int, contentType string, body any) {
	data, _ := json.Marshal(body) // plain data
	r.Header().Set("Content-Type", contentType)
	r.Header().Set("Content-Length", strconv.Itoa(len(data)))
	r.WriteHeader(status)
	_, _ = r.Write(data) // the client has gone
}

// apiError is an error as the distribution specification has it.
type apiError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// fail answers with an error, which is also the outcome's problem.
func (r *response) fail(status int, code, format string, args ...any) {
	r.outcome.Problem = fmt.Sprintf(format, args...)
	r.Header().Del("Docker-Content-Digest")
	r.Header().Del("ETag")
	r.sendJSON(status, jsonType, map[string][]apiError{"errors": {{Code: code, Message: r.outcome.Problem}}})
}

// failInternally answers for a source that cannot give what it should have.
func (r *response) failInternally(err error) {
	r.fail(http.StatusInternalServerError, "UNKNOWN", "%s", err)
	// The next step is for the operator, and may name this host's files.
	if fix := hint.Fix(err); fix != "" {
		r.outcome.Problem += "; " + fix
	}
}
