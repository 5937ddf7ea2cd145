package wanted

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Choice picks among the tags that a registry has.
type Choice struct {
	// Description is the choice as the list writes it, or "" for all tags.
	Description string
	Takes       func(tag string) bool
}

// All takes every tag.
var All = Choice{Takes: func(string) bool { return true }}

// Within returns the test for the tags that are versions in any of some ranges.
func Within(ranges ...*semver.Constraints) func(tag string) bool {
	return func(tag string) bool {
		version, err := semver.NewVersion(tag)
		return err == nil && slices.ContainsFunc(ranges, func(r *semver.Constraints) bool { return r.Check(version) })
	}
}

// Tags asks for the images of a repository that a choice takes.
func (l List) Tags(repository string, choice Choice, entry *yamldoc.Node) {
	if name, isValid := l.parse(repository, entry); isValid {
		l.Out.Ask(&tagsRequest{repository: name, choice: choice, at: l.At(entry)})
	}
}

type tagsRequest struct {
	repository ref.Ref
	choice     Choice
	at         record.Origin
}

func (r *tagsRequest) Key() string { return fmt.Sprintf("tags %p", r) }

func (r *tagsRequest) Stage() source.Stage { return source.Installs }

func (r *tagsRequest) Concurrent() {}

// attachmentTag is that of a signature or its like, which crosses with its image.
var attachmentTag = regexp.MustCompile(`^sha256-[0-9a-f]{64}(?:\.\w+)?$`)

func (r *tagsRequest) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	takes := func(tag string) bool { return !attachmentTag.MatchString(tag) && r.choice.Takes(tag) }
	tags, err := env.Fetcher.Tags(ctx, r.repository, r.choice.Description, takes)
	name := r.repository.Repository()
	if err != nil {
		out.Gapf(record.GapSourceMissing, r.at, "the tags of %s are not listed: %s", name, err).
			WithFix("see that the registry can be reached, with a login in --authfile; in the site, give --bundle")
		return nil
	}
	if len(tags) == 0 {
		out.Gapf(record.GapIncompleteName, r.at, "no tag of %s is among those that this entry asks for", name).
			WithFix("correct the entry, or remove it")
	}
	for _, tag := range tags {
		out.Add(&source.Finding{Ref: ref.Ref{Host: r.repository.Host, Path: r.repository.Path, Tag: tag}, Origin: r.at})
	}
	return nil
}
