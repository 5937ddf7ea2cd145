package record

import (
	"fmt"
	"testing"

	"github.com/airgap-tools/airgap/mirror/ref"
)

func numberedImage(n int) Image {
	name := ref.Ref{Host: "quay.io", Path: "acme/api", Tag: fmt.Sprint(n)}
	return Image{Need: Need{Ref: name}, Digest: fmt.Sprintf("sha256:%064d", n)}
}

func TestFindSeesAnImageAddedAfterALookUp(t *testing.T) {
	rec := &Record{Images: []Image{numberedImage(1)}}
	added := numberedImage(2)
	if _, found := (Set{rec}).Find(added.Ref); found {
		t.Fatal("found an image that is not there")
	}
	rec.Images = append(rec.Images, added)
	if got, _ := (Set{rec}).Find(added.Ref); got.Digest != added.Digest {
		t.Errorf("got %q, want %s", got.Digest, added.Digest)
	}
}

func BenchmarkFind(b *testing.B) {
	for _, count := range []int{500, 5000} {
		rec := &Record{}
		for n := range count {
			rec.Images = append(rec.Images, numberedImage(n))
		}
		b.Run(fmt.Sprintf("images=%d", count), func(b *testing.B) {
			for b.Loop() {
				Set{rec}.Find(rec.Images[count-1].Ref)
			}
		})
	}
}
