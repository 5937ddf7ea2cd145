package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/record"
)

// VerifyReport says what Verify has found.
type VerifyReport struct {
	Images      []Verdict           `json:"images"`
	Files       []Verdict           `json:"files"` // and charts
	Absent      []record.Absent     `json:"absent,omitempty"`
	AbsentFiles []record.AbsentFile `json:"absentFiles,omitempty"`
	Checked     int64               `json:"checked"` // bytes
	// ReliesOn are the blobs that a delta leaves out and none of the bundles holds. The site must have them.
	ReliesOn []record.Omitted `json:"reliesOn,omitempty"`
}

// Verdict is the state of one image or file.
type Verdict struct {
	Ref     string `json:"ref"`
	Digest  string `json:"digest"`
	Problem string `json:"problem,omitempty"`
}

// Verify hashes everything in the bundles and checks that each image, chart and file is complete. Deltas alone
// may rely on blobs that are elsewhere; given with a whole bundle, they may not.
func Verify(ctx context.Context, bundles []*Bundle, progress Progress) (*VerifyReport, error) {
	s := shelf(bundles)
	v := &verification{shelf: s, omitted: s.omitted(), relied: map[digest.Digest]record.Omitted{}, damage: map[digest.Digest]error{}, sound: map[digest.Digest]bool{}}
	v.lone = !slices.ContainsFunc(s, func(b *Bundle) bool { return len(b.Record.Omitted) == 0 })
	checked, faults, err := v.hash(ctx, progress)
	if err != nil {
		return nil, err
	}
	report := &VerifyReport{Images: []Verdict{}, Files: []Verdict{}, Checked: checked}
	var errs []error
	judge := func(list *[]Verdict, name, d string, problem error) {
		verdict := Verdict{Ref: name, Digest: d}
		if problem != nil {
			verdict.Problem, errs = firstLine(problem), append(errs, problem)
		}
		if list != nil {
			*list = append(*list, verdict)
		}
	}
	for _, b := range s {
		for _, it := range b.items() {
			list := &report.Images
			if it.chart != nil {
				list = &report.Files
			} else if it.attachment != nil {
				list = nil
			}
			judge(list, it.name, it.digest.String(), v.item(it))
		}
		for _, file := range b.Record.Files {
			judge(&report.Files, file.Name, file.Digest, v.blob(&item{name: file.Name, bundle: b}, digest.Digest(file.Digest)))
		}
	}
	// Damage that another bundle makes up for, or that no image shows, is damage all the same.
	if len(errs) == 0 {
		for _, fault := range faults {
			errs = append(errs, explain(fault, "copy the bundle again"))
		}
	}
	for _, b := range s {
		if len(faults) == 0 {
			errs = append(errs, b.archive.CheckFrame())
		}
	}
	for _, d := range slices.Sorted(maps.Keys(v.relied)) {
		report.ReliesOn = append(report.ReliesOn, v.relied[d])
	}
	report.AbsentFiles = s.records().AbsentFiles()
	report.Absent, err = s.absent()
	return report, errors.Join(s.faults(faults), errors.Join(errs...), err)
}

type verification struct {
	shelf
	lone    bool // all are deltas
	omitted map[digest.Digest][]record.Omitted
	relied  map[digest.Digest]record.Omitted
	damage  map[digest.Digest]error
	sound   map[digest.Digest]bool
}

func (v *verification) hash(ctx context.Context, progress Progress) (checked int64, faults []error, err error) {
	m := &meter{report: progress}
	for _, b := range v.shelf {
		for _, e := range b.archive.Entries {
			m.total += e.Size
		}
	}
	var mu sync.Mutex
	for _, b := range v.shelf {
		err := b.archive.Each(ctx, runtime.GOMAXPROCS(0), func(archive.Entry) bool { return true },
			func(ctx context.Context, e archive.Entry, content *archive.Content, err error) error {
				if err == nil {
					content.OnRead = m.add
					err = content.CopyTo(ctx, io.Discard)
				}
				mu.Lock()
				defer mu.Unlock()
				if err == nil {
					v.sound[e.Digest] = true
				} else {
					v.damage[e.Digest], faults = err, append(faults, err)
				}
				return ctx.Err()
			})
		if err != nil {
			return 0, nil, err
		}
	}
	return m.done.Load(), faults, nil
}

func (v *verification) item(it *item) (problem error) {
	if err := it.read(); err != nil {
		return it.damaged(err)
	}
	for d := range it.hollow {
		if err := v.damage[d]; err != nil {
			return it.damaged(err)
		}
	}
	for _, d := range it.blobs {
		problem = cmp.Or(problem, v.blob(it, d.Digest))
	}
	return problem
}

func (v *verification) blob(it *item, d digest.Digest) error {
	switch {
	case v.sound[d]:
		return nil
	case v.damage[d] != nil:
		return it.damaged(v.damage[d])
	case v.omitted[d] == nil:
		return it.damaged(fmt.Errorf("%s lacks its blob %s", it.bundle.Name, oci.Short(d)))
	case v.lone:
		v.relied[d] = v.omitted[d][0]
		return nil
	}
	return fmt.Errorf("%s needs the blob %s, which the delta %s leaves out and none of these bundles holds"+hintMark+"give every bundle back to the base of that delta", it.name, oci.Short(d), it.bundle.Name)
}
