package mirror

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/internal/registry"
)

// tryRights opens an upload in each repository that is to change, so that a lacking right shows before hours of work.
func (l *loading) tryRights(ctx context.Context) error {
	var paths []string
	for _, p := range l.pushes {
		if p.missing && p.err == nil {
			paths = append(paths, p.target.Path)
		}
	}
	refusals := map[string]*registry.Error{}
	err := inParallel(ctx, l.client.registry.Jobs(), slices.Compact(slices.Sorted(slices.Values(paths))), func(ctx context.Context, path string) error {
		session, err := l.site(path).Begin(ctx)
		l.mu.Lock()
		defer l.mu.Unlock()
		if registry.Refused(err) {
			refusals[path], _ = errors.AsType[*registry.Error](err)
			return nil
		} else if err == nil {
			l.sessions[path] = session
		}
		return err
	})
	if err != nil {
		return err
	}
	// Repositories with one remedy share one error.
	var hints []string
	groups := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(refusals)) {
		hint := remedy(l.opts.Mapping.Host(), path, refusals[path])
		if groups[hint] == nil {
			hints = append(hints, hint)
		}
		groups[hint] = append(groups[hint], path)
	}
	var errs []error
	for _, hint := range hints {
		cause := refusals[groups[hint][0]]
		message := fmt.Sprintf("cannot push to these repositories: %s\n  %s%s", cause.Message, strings.Join(groups[hint], "\n  "), hintMark+hint)
		errs = append(errs, &reworded{message, cause})
	}
	return errors.Join(errs...)
}

// remedy says what to create or grant, going by the words in which each make of registry refuses.
func remedy(host, path string, e *registry.Error) string {
	first, _, nested := strings.Cut(path, "/")
	said := strings.ToLower(e.Message)
	switch {
	case strings.Contains(said, "project") && (strings.Contains(said, "not found") || strings.Contains(said, "not exist")): // Harbor
		return fmt.Sprintf("create the project %q, or load under one that exists with --registry %s/PROJECT", first, host)
	case strings.Contains(said, "namespace"): // Quay
		return fmt.Sprintf("create the organization or namespace %q, or load under one that exists with --registry %s/NAME", first, host)
	case e.Code == "NAME_UNKNOWN": // ECR
		return "create these repositories (on ECR: aws ecr create-repository --repository-name NAME, or a creation template)"
	case e.Status == http.StatusMethodNotAllowed:
		return "the registry is read-only or a pull-through cache; load into one that takes pushes"
	case e.Kind != nil && errors.Is(e, ErrUnauthorized):
		return fmt.Sprintf("%s; on Harbor and Quay, the project or organization %q must exist first", e.Fix, first)
	case !nested:
		return fmt.Sprintf("this registry may want names of two parts, as Harbor does; use --registry %s/PROJECT", host)
	case e.Code == "NAME_INVALID" || strings.Contains(said, "nested"):
		return fmt.Sprintf("this registry may take only names of two parts; use --registry %s/NAME --layout flat", host)
	}
	return fmt.Sprintf("check that %s is a registry that takes pushes, and that %q exists in it", host, first)
}

// session hands out, once, the upload that tryRights opened in a repository.
func (l *loading) session(path string) *registry.Session {
	l.mu.Lock()
	defer l.mu.Unlock()
	session := l.sessions[path]
	delete(l.sessions, path)
	return session
}

func (l *loading) closeSessions(ctx context.Context) {
	_ = inParallel(ctx, l.client.registry.Jobs(), slices.Collect(maps.Keys(l.sessions)), func(ctx context.Context, path string) error {
		l.site(path).Cancel(ctx, l.session(path))
		return nil
	})
}
