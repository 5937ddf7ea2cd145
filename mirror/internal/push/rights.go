package push

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
)

// sessions are the uploads that were opened to try the right to push, by repository, until they are used.
type sessions struct {
	mu   sync.Mutex
	open map[string]*registry.Session
}

func (s *sessions) put(path string, session *registry.Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[string]*registry.Session{}
	}
	s.open[path] = session
}

// take hands out a repository's session once, and nil after that.
func (s *sessions) take(path string) *registry.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	session := s.open[path]
	delete(s.open, path)
	return session
}

// cancelSessions drops the sessions that no upload has used.
func (p *pusher) cancelSessions(ctx context.Context) {
	unused := slices.Collect(maps.Keys(p.sessions.open))
	// Registries collect those that an interruption leaves open.
	_ = parallel.Each(ctx, p.client.Jobs(), unused, func(ctx context.Context, path string) error {
		p.writable(path).Cancel(ctx, p.sessions.take(path))
		return nil
	})
}

// tryRights opens an upload in each repository that is to change, so that a lacking right shows before hours of work.
func (p *pusher) tryRights(ctx context.Context) error {
	changing := map[string]bool{}
	for _, j := range p.jobs {
		if j.isPending() {
			changing[j.Target.Path] = true
		}
	}
	paths := slices.Sorted(maps.Keys(changing))

	var mu sync.Mutex
	refusals := map[string]*registry.Error{}
	err := parallel.Each(ctx, p.client.Jobs(), paths, func(ctx context.Context, path string) error {
		session, err := p.writable(path).Begin(ctx)
		if refusal, ok := errors.AsType[*registry.Error](err); ok && registry.Refused(err) {
			mu.Lock()
			defer mu.Unlock()
			refusals[path] = refusal
			return nil
		}
		if err != nil {
			return err
		}
		p.sessions.put(path, session)
		return nil
	})
	if err != nil {
		return err
	}
	return explainRefusals(p.mapping.Host(), refusals)
}

// explainRefusals returns one error for all the repositories that have the same fix.
func explainRefusals(host string, refusals map[string]*registry.Error) error {
	var errs []error
	byFix := map[string]*hint.Error{}
	for _, path := range slices.Sorted(maps.Keys(refusals)) {
		fix := fixForRefusal(host, path, refusals[path])
		err, ok := byFix[fix]
		if !ok {
			err = hint.Errorf("cannot push to these repositories: %w", refusals[path]).WithFix("%s", fix)
			byFix[fix] = err
			errs = append(errs, err)
		}
		err.Details = append(err.Details, path)
	}
	return errors.Join(errs...)
}

// fixForRefusal says what to create or grant. The API has no codes for these cases, so it goes by the words in
// which each make of registry refuses.
func fixForRefusal(host, path string, refusal *registry.Error) string {
	top, _, isNested := strings.Cut(path, "/")
	said := func(phrase string) bool { return strings.Contains(strings.ToLower(refusal.Message), phrase) }
	saidMissing := said("not found") || said("not exist")

	switch {
	case errors.Is(refusal, registry.ErrQuota):
		return refusal.Fix
	case said("project") && saidMissing: // Harbor
		return fmt.Sprintf("create the project %q, or load under one that exists with --registry %s/PROJECT", top, host)
	case said("namespace"): // Quay
		return fmt.Sprintf("create the organization or namespace %q, "+
			"or load under one that exists with --registry %s/NAME", top, host)
	case refusal.Code == "NAME_UNKNOWN": // ECR
		return "create these repositories " +
			"(on ECR: aws ecr create-repository --repository-name NAME, or a creation template)"
	case refusal.Status == http.StatusMethodNotAllowed:
		return "the registry is read-only or a pull-through cache; load into one that takes pushes"
	case errors.Is(refusal, oci.ErrUnauthorized):
		loginFix := hint.Fix(refusal)
		return fmt.Sprintf("%s; on Harbor and Quay, the project or organization %q must exist first", loginFix, top)
	case !isNested:
		return fmt.Sprintf("this registry may want names of two parts, as Harbor does; use --registry %s/PROJECT", host)
	case refusal.Code == "NAME_INVALID" || said("nested"):
		return fmt.Sprintf("this registry may take only names of two parts; use --registry %s/NAME --layout flat", host)
	}
	return fmt.Sprintf("check that %s is a registry that takes pushes, and that %q exists in it", host, top)
}
