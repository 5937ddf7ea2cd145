package authfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/docker/docker-credential-helpers/client"
	"github.com/google/go-containerregistry/pkg/authn"
)

const (
	// helperTimeout leaves time to unlock a keyring.
	helperTimeout = time.Minute
	// outputDelay ends the wait for a program that a helper has started, and that holds its output open.
	outputDelay = time.Second
	// answerLife is well within the hour that the shortest-lived cloud passwords last.
	answerLife = 10 * time.Minute
	// identityTokenUser is the user name by which a helper says that its secret is an identity token.
	identityTokenUser = "<token>"
)

// helpers runs Docker's credential helpers, one at a time, and keeps each answer for answerLife.
type helpers struct {
	mu      sync.Mutex
	answers map[question]authn.Authenticator
}

type question struct {
	program helperProgram
	host    string
}

// login returns what a helper has for a host. The login is empty if it has nothing.
func (h *helpers) login(ctx context.Context, helper, host string) (Login, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	program := helperProgram("docker-credential-" + filepath.Base(helper))
	answer, err := h.answerTo(ctx, question{program: program, host: host})
	if err != nil {
		return Login{}, err
	}
	config, err := authn.Authorization(ctx, answer)
	if err != nil {
		return Login{}, err
	}
	return Login{Config: *config, From: string(program)}, nil
}

// answerTo returns an answer that asks the helper again when it has grown old.
func (h *helpers) answerTo(ctx context.Context, asked question) (authn.Authenticator, error) {
	if answer, ok := h.answers[asked]; ok {
		return answer, nil
	}
	refreshing := authn.RefreshingKeychain(asked.program, answerLife)
	answer, err := authn.Resolve(ctx, refreshing, repository{host: asked.host})
	if err != nil {
		return nil, err
	}
	if h.answers == nil {
		h.answers = map[question]authn.Authenticator{}
	}
	h.answers[asked] = answer
	return answer, nil
}

// helperAnswer is how one run of a helper ended. It stands for "no login" and for a failure too, because
// RefreshingKeychain keeps neither authn.Anonymous nor an error, and the helper would be run for every request.
type helperAnswer struct {
	config authn.AuthConfig
	err    error
}

func (a helperAnswer) Authorization() (*authn.AuthConfig, error) { return &a.config, a.err }

// helperProgram is the name of a credential helper's program, as an authn.Keychain.
type helperProgram string

func (p helperProgram) Resolve(target authn.Resource) (authn.Authenticator, error) {
	return p.ResolveContext(context.Background(), target)
}

func (p helperProgram) ResolveContext(ctx context.Context, target authn.Resource) (authn.Authenticator, error) {
	config, err := p.get(ctx, target.RegistryStr())
	if ctx.Err() != nil {
		return nil, ctx.Err() // this caller has given up, which is no answer to keep for the others
	}
	return helperAnswer{config: config, err: err}, nil
}

func (p helperProgram) get(ctx context.Context, host string) (authn.AuthConfig, error) {
	if host == dockerHub {
		host = authn.DefaultAuthKey
	}
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	run := &helperRun{}
	start := func(args ...string) client.Program {
		run.command = exec.CommandContext(ctx, string(p), args...)
		run.command.WaitDelay = outputDelay
		return run
	}
	// The errors of Get quote the helper's output, so they are never passed on.
	found, err := client.Get(start, host)
	switch {
	case run.foundNothing():
		return authn.AuthConfig{}, nil
	case run.err != nil:
		return authn.AuthConfig{}, fmt.Errorf("%s failed: %w", p, run.err)
	case err != nil:
		return authn.AuthConfig{}, fmt.Errorf("%s did not answer in JSON", p)
	case found.Username == identityTokenUser:
		return authn.AuthConfig{IdentityToken: found.Secret}, nil
	}
	return authn.AuthConfig{Username: found.Username, Password: found.Secret}, nil
}

// helperRun is a client.Program that remembers how it ended. The client's own has no timeout, and lets the helper
// write to the terminal.
type helperRun struct {
	command *exec.Cmd
	output  []byte
	err     error
}

func (r *helperRun) Input(in io.Reader) { r.command.Stdin = in }

func (r *helperRun) Output() ([]byte, error) {
	r.output, r.err = r.command.Output()
	if errors.Is(r.err, exec.ErrWaitDelay) {
		r.err = nil // the helper has answered, and left an agent running
	}
	return r.output, r.err
}

// foundNothing goes by the helper's words, as the protocol has no code for this. The client knows only the exact
// sentence of Docker's own helpers.
func (r *helperRun) foundNothing() bool {
	return bytes.Contains(r.output, []byte("credentials not found"))
}
