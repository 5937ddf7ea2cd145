package push

import (
	"context"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
)

// leavesShortName reports whether a chart's short name stays with what it holds. It moves only along with the
// chart's own name, since it may be another publisher's.
func (s *surveyor) leavesShortName(ctx context.Context, j *job, old *oci.Manifest) (bool, error) {
	own := j.ShortNameOf
	if own == nil || old == nil {
		return false, nil
	}
	current, err := s.readable(own.Target.Path).Current(ctx, own.Source.Tag)
	if err != nil || current == old.Digest {
		return false, err
	}
	j.Stored = old.Digest
	if !oci.Lists(old.Blobs, digest.Digest(j.Chart.Digest)) {
		s.warnf("%s holds another chart, and stays as it is; %s is at %s", j.SiteName(), j.Name, own.SiteName())
	}
	return true, nil
}

// checkChartOverImage notes a chart that would take the tag of an image from an earlier load.
func (s *surveyor) checkChartOverImage(j *job, tag string, old *oci.Manifest) {
	isImage := old != nil && (old.Runnable() || old.Index)
	if j.Chart == nil || !isImage || s.opts.Force {
		return
	}
	s.noteLoss(hint.Errorf("%s would replace the image %s", j.Name, j.Tagged(tag)).
		WithFix("give the chart another name with --map, or add --force if no node needs that image"))
}
