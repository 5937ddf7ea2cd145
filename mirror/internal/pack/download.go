package pack

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/progress"
)

// localJobs is how many reads of this host's own disks run at once. More would only make a disk seek.
const localJobs = 2

var (
	// errPlanOutdated says that images or files have been dropped from the plan that was being written.
	errPlanOutdated = errors.New("the bundle must be planned again")
	// errBlobLost ends a round of downloads early. The blob's own error is the one that is reported.
	errBlobLost = errors.New("a blob has failed for good")
)

// downloader fills in the blobs of one plan. It goes in rounds: each gives every blob one attempt, from the
// first of its sources that has not failed.
type downloader struct {
	*packer
	meter      *progress.Meter
	incomplete bool // a blob has failed, and gets no further attempt
}

// download fetches all that the bundle's file still lacks.
func (p *packer) download(ctx context.Context, plan *plan) error {
	transfers := p.transfers(plan)
	var total int64
	for _, t := range transfers {
		total += t.size
	}
	d := &downloader{packer: p, meter: progress.NewMeter(total, p.opts.Progress)}
	d.meter.Add(p.out.Done())

	if err := d.run(ctx, transfers); err != nil {
		return err
	}
	if err := errors.Join(p.dropFailedImages(), p.failedCharts()); err != nil {
		return err
	}
	if d.incomplete {
		return errPlanOutdated
	}
	return nil
}

func (d *downloader) run(ctx context.Context, pending []*transfer) error {
	for len(pending) > 0 {
		if err := d.round(ctx, pending); err != nil {
			return err
		}
		retries, err := d.settle(pending)
		if err != nil {
			return err
		}
		if d.incomplete && !d.opts.KeepGoing {
			break
		}
		pending = retries
	}
	return nil
}

// round makes one attempt at each transfer, under one limit for each host. A transfer that fails keeps its error.
func (d *downloader) round(ctx context.Context, transfers []*transfer) error {
	byHost := map[string][]*transfer{}
	for _, t := range transfers {
		t.startAttempt()
		host := t.source().Host()
		byHost[host] = append(byHost[host], t)
	}
	hosts := slices.Collect(maps.Keys(byHost))
	err := parallel.Each(ctx, len(hosts), hosts, func(ctx context.Context, host string) error {
		jobs := d.client.Jobs()
		switch host {
		case thisHost:
			jobs = localJobs
		case compressedArchives:
			jobs = 1
			sortByPosition(byHost[host])
		}
		return parallel.Each(ctx, jobs, cutIntoSpans(ctx, byHost[host]), d.attempt)
	})
	if errors.Is(err, errBlobLost) {
		return nil
	}
	return err
}

// attempt fetches one span, and returns only an error that must end the round.
func (d *downloader) attempt(ctx context.Context, s span) error {
	err := d.fetch(ctx, s)
	if err == nil {
		return nil
	}
	if _, diskFailed := errors.AsType[archive.WriteError](err); diskFailed {
		return err
	}
	s.fail(err)
	if s.isLost() && !d.opts.KeepGoing {
		return errBlobLost
	}
	return nil
}

// settle deals with the failures of a round, and returns the transfers that get another attempt.
func (d *downloader) settle(transfers []*transfer) ([]*transfer, error) {
	var retries []*transfer
	for _, t := range transfers {
		if t.err == nil {
			continue
		}
		// Another blob's loss has cut this one short.
		if errors.Is(t.err, context.Canceled) {
			d.incomplete = true
			continue
		}
		if err := d.discardWrongBytes(t); err != nil {
			return nil, err
		}
		if !t.isLost() {
			t.prepareRetry()
			retries = append(retries, t)
			continue
		}
		if err := d.giveUp(t); err != nil {
			return nil, err
		}
	}
	return retries, nil
}

func (d *downloader) discardWrongBytes(t *transfer) error {
	if !t.gotWrongBytes() {
		return nil
	}
	for _, piece := range t.pieces {
		d.meter.Add(-piece.Done)
		if err := piece.Reset(); err != nil {
			return err
		}
	}
	return nil
}

// giveUp fails the images and files that need a lost blob. It returns the failures that must stop the run at once.
func (d *downloader) giveUp(t *transfer) error {
	d.incomplete = true
	if t.fileOrigin != "" && t.gotWrongBytes() {
		return hint.Errorf("%s does not have the sha256 %s", t.fileOrigin, t.digest.Encoded()).
			WithFix("the checksum is wrong, or the file has changed; check where it came from")
	}
	for _, image := range t.images {
		if image.err == nil {
			image.err = failure.Fetching("blob", t.digest, t.err)
		}
	}
	return d.dropFilesWith(t.digest, t.err)
}
