// Package catalog lists the images of the operators that are chosen from OLM's catalogs, by an ImageSetConfiguration or
// by the objects that install them, and has each catalog built again with only those.
package catalog

import (
	"context"

	"github.com/airgap-tools/airgap/manifests/internal/olm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// The API groups of OLM, of its successor, and of the policies that make Subscriptions in a fleet of clusters.
const (
	classicGroup = "operators.coreos.com"
	v1Group      = "olm.operatorframework.io"
	policyGroup  = "policy.open-cluster-management.io"
)

// Entry is a catalog in an ImageSetConfiguration.
type Entry struct {
	Address Address
	// Name is the one under which it is bundled.
	Name   ref.Ref
	Origin record.Origin
	// Packages are all of the catalog's, if there are none. Full takes every version of those.
	Packages         []Package
	Full             bool
	SkipDependencies bool
	// Template is for its CatalogSource.
	Template record.CatalogSource
}

// Package is a package of an Entry.
type Package struct {
	olm.Want
	Origin record.Origin
}

// Format looks for OLM's objects among all that the scan finds. Their own images are found as any others are.
func Format() source.Format { return source.Format{Requests: []source.Request{&request{}}} }

// Request returns the request for a catalog and its operators.
func Request(entry Entry) source.Request { return &request{entries: []Entry{entry}} }

// request is a batch, since one catalog may meet what an operator of another requires.
type request struct{ entries []Entry }

func (r *request) Key() string { return "catalogs" }

func (r *request) Stage() source.Stage { return source.Catalogs }

func (r *request) Join(later source.Request) {
	r.entries = append(r.entries, later.(*request).entries...)
}

func (r *request) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if env.Rereading {
		return nil // no edit changes what is chosen
	}
	s := &selection{env: env, out: out, readings: map[Address]reading{}}
	defer s.closeSpools()

	for _, entry := range r.entries {
		s.takeEntry(ctx, entry)
	}
	for _, object := range env.SoFar.Objects {
		if object.Is(classicGroup, catalogSourceKind) || object.Is(v1Group, clusterCatalogKind) {
			s.declare(object)
		}
	}
	for _, object := range env.SoFar.Objects {
		switch {
		case object.Is(classicGroup, "Subscription"):
			s.subscribe(ctx, object, object.Node.Get("spec"))
		case object.Is(policyGroup, "OperatorPolicy") && object.Node.Text("spec", "complianceType") != "mustnothave":
			s.subscribe(ctx, object, object.Node.Get("spec", "subscription"))
		case object.Is(v1Group, "ClusterExtension"):
			s.extend(ctx, object)
		}
	}
	s.complete(ctx)
	s.list()
	return nil
}
