package scantest

import (
	"context"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// WithTags returns options for which every repository has some tags, and can be asked for nothing else.
func WithTags(tags ...string) manifests.Options { return manifests.Options{Remote: tagged{tags: tags}} }

type tagged struct {
	manifests.Remote
	tags []string
}

func (t tagged) Repository(ref.Ref) (oci.Repository, error) { return tagList{tags: t.tags}, nil }

type tagList struct {
	oci.Repository
	tags []string
}

func (t tagList) Tags(context.Context) ([]string, error) { return t.tags, nil }
