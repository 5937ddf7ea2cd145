package fields

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// repoint moves the one image in a text, and returns the new text and the notes.
func repoint(t *testing.T, input, to string) (string, []*source.Note, error) {
	t.Helper()
	target, err := ref.Parse(to)
	if err != nil {
		t.Fatal(err)
	}
	findings := search(t, input, queueRules).Findings
	if len(findings) != 1 {
		t.Fatalf("%s has %d images", input, len(findings))
	}
	place := findings[0].Place.(*reference)
	var edits source.Edits
	if err := place.Repoint([]*source.Move{{Finding: findings[0], To: target}}, &edits); err != nil {
		return "", nil, err
	}
	texts, err := edits.Texts()
	return texts[place.file], edits.Notes, err
}

func TestRepoint(t *testing.T) {
	for _, c := range []struct{ name, input, to, want string }{
		{
			name:  "one value keeps its implied tag",
			input: `image: acme/shop`,
			to:    "reg.site/acme/shop",
			want:  `image: reg.site/acme/shop`,
		},
		{
			name:  "the first value takes the prefix",
			input: `image: {registry: quay.io, repository: acme/shop, tag: v1}`,
			to:    "reg.site/quay.io/acme/shop:v1",
			want:  `image: {registry: reg.site/quay.io, repository: acme/shop, tag: v1}`,
		},
		{
			name:  "a new name changes both",
			input: `image: {registry: quay.io, repository: acme/shop, tag: v1}`,
			to:    "reg.site/acme-shop:v1",
			want:  `image: {registry: reg.site, repository: acme-shop, tag: v1}`,
		},
		{
			name:  "library stays out of a shared registry",
			input: `{imageRegistry: docker.io, image: {repository: redis, tag: v1}}`,
			to:    "reg.site/library/redis:v1",
			want:  `{imageRegistry: reg.site, image: {repository: library/redis, tag: v1}}`,
		},
		{
			name:  "a tag takes the digest",
			input: `image: {repository: acme/shop, tag: v1}`,
			to:    "acme/shop:v1@" + exampleDigest,
			want:  `image: {repository: acme/shop, tag: v1@` + exampleDigest + `}`,
		},
		{
			name:  "a parameter of other uses keeps its value",
			input: `{parameters: [{name: NAME, value: acme}], spec: {image: "${NAME}/shop:1"}}`,
			to:    "reg.site/acme/shop:1",
			want:  `{parameters: [{name: NAME, value: acme}], spec: {image: "reg.site/${NAME}/shop:1"}}`,
		},
		{
			name:  "an implied image gets its field",
			input: "kind: Queue\nspec:\n  release: v1\n",
			to:    "reg.site/broker:v1",
			want:  "kind: Queue\nspec:\n  release: v1\n  broker: reg.site/broker:v1\n",
		},
		{
			name:  "a key to match by stays",
			input: `images: [{name: acme/shop, newTag: v1}]`,
			to:    "reg.site/shop:v1",
			want:  `images: [{newName: reg.site/shop, name: acme/shop, newTag: v1}]`,
		},
	} {
		if got, _, err := repoint(t, c.input, c.to); err != nil || got != c.want {
			t.Errorf("%s:\n got %s, %v\nwant %s", c.name, got, err, c.want)
		}
	}
}

func TestVersionTakesNoDigest(t *testing.T) {
	got, notes, err := repoint(t, `{image: acme/db, version: v1}`, "reg.site/db:v1@"+exampleDigest)
	if err != nil || got != `{image: reg.site/db, version: v1}` {
		t.Errorf("got %s, %v", got, err)
	}
	if len(notes) != 1 || !strings.Contains(notes[0].Message, "is not pinned") {
		t.Errorf("got the notes %v", notes)
	}
}

func TestNameThatCannotBeSpelled(t *testing.T) {
	_, _, err := repoint(t, `image: {registry: quay.io, org: acme, name: shop, tag: v1}`, "reg.site/acme-shop:v1")
	if !strings.Contains(hint.Fix(err), "--layout") {
		t.Errorf("got %v", err)
	}
}
