package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	// maxErrorBody is far above a registry's error, and above most proxies' error pages.
	maxErrorBody = 64 << 10
	// maxErrorMessage keeps a registry's own words to a few lines.
	maxErrorMessage = 300
	// statusClientClosed is nginx's status for a request that was cut short.
	statusClientClosed = 499
)

// refusal reads and closes a response with an unwanted status.
func (c *Client) refusal(ctx context.Context, r *request, response *http.Response) *Error {
	defer response.Body.Close()
	failure := describeAnswer(r.host, response)
	if explainByRule(r, failure) {
		return failure
	}
	switch status := failure.Status; {
	case status == http.StatusNotFound:
		failure.Kind = ErrNotFound
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		failure.Kind = ErrUnauthorized
		failure.Fix = c.loginFix(ctx, r, failure.redirected)
	case status == http.StatusTooManyRequests:
		failure.Kind = ErrUnreachable
		failure.Message += rateLimitNote(response.Header, time.Now())
		failure.Fix = "log in for a higher limit, lower --jobs, or run the same command later"
		failure.transient = true
	case isOutage(status):
		failure.Kind = ErrUnreachable
		failure.Fix = "run the same command again when it has recovered; the work goes on where it stopped"
		failure.transient = true
	}
	return failure
}

// describeAnswer says who answered, and in what words.
func describeAnswer(asked *host, response *http.Response) *Error {
	status := response.StatusCode
	failure := &Error{Status: status, retryAfter: retryAfter(response.Header)}

	from := asked.name
	if answered := response.Request.URL.Host; answered != asked.address() {
		from = answered
		failure.redirected = response.Request.Response != nil
	}
	failure.Message = strings.TrimSpace(fmt.Sprintf("%s answered %d %s", from, status, http.StatusText(status)))

	stated := readStatedError(response.Body)
	failure.Code = stated.Code
	failure.addWords(stated.Message, response.Request)
	// Of a 404, the detail only repeats the name.
	if status != http.StatusNotFound {
		failure.addWords(stated.cause(), response.Request)
	}
	return failure
}

func (e *Error) addWords(said string, sent *http.Request) {
	words := strings.Join(strings.Fields(said), " ")
	isRepeat := strings.HasSuffix(e.Message, ": "+words)
	if words != "" && !isRepeat && !quotesLogin(words, sent) {
		e.Message += fmt.Sprintf(": %.*s", maxErrorMessage, words)
	}
}

// statedError is an error in the form of the distribution specification.
type statedError struct {
	Code, Message string
	Detail        any
}

// cause returns the sentence in the detail, which may be any JSON. Quay and zot give the real cause only there.
func (s statedError) cause() string {
	if fields, ok := s.Detail.(map[string]any); ok {
		for _, key := range []string{"message", "reason", "description"} {
			if sentence, ok := fields[key].(string); ok {
				return sentence
			}
		}
	}
	sentence, _ := s.Detail.(string)
	return sentence
}

// readStatedError returns the first error of a body. It is empty if the body has another form.
func readStatedError(body io.Reader) statedError {
	data, _ := io.ReadAll(io.LimitReader(body, maxErrorBody)) // the status is enough to go on
	var answer struct{ Errors []statedError }
	if json.Unmarshal(data, &answer) != nil || len(answer.Errors) == 0 {
		return statedError{}
	}
	return answer.Errors[0]
}

// quotesLogin is for the servers that quote the request's headers in their errors.
func quotesLogin(words string, sent *http.Request) bool {
	_, secret, _ := strings.Cut(sent.Header.Get("Authorization"), " ")
	user, password, hasPassword := sent.BasicAuth()
	return secret != "" && strings.Contains(words, secret) || hasPassword && strings.Contains(words, user+":"+password)
}

// isOutage reports whether a status tells of trouble that the host may get over by itself.
func isOutage(status int) bool {
	switch status {
	case http.StatusRequestTimeout, statusClientClosed:
		return true
	case http.StatusNotImplemented, http.StatusHTTPVersionNotSupported, http.StatusInsufficientStorage:
		return false
	}
	return status >= http.StatusInternalServerError
}

// loginFix says what to do about a 401 or a 403.
func (c *Client) loginFix(ctx context.Context, r *request, redirected bool) string {
	takesLogin := r.scopes != nil || r.repository != ""
	if !takesLogin {
		return ""
	}
	name := r.host.name
	if redirected {
		return name + " redirects there; check that the proxy or firewall allows that host"
	}
	login, err := c.logins.Find(ctx, name, r.repository)
	if err != nil {
		return fmt.Sprintf("no login for %s could be read: %v", name, err)
	}
	if login.Empty() {
		return "no login for " + name + " was found; check the name, then give one with --authfile or 'podman login'"
	}
	return fmt.Sprintf("check the name, and that the login for %s in %s is current and has this right",
		name, login.From)
}
