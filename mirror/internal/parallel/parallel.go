// Package parallel works through a list with a bounded number of goroutines.
package parallel

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// PerImage is how many requests one image may have waiting, which keeps a few wide images from being slow.
const PerImage = 8

// Each calls work for each item, in order and up to limit at a time. The first error stops the rest.
// If ctx has ended, it returns ctx's error, whatever that did to the work.
func Each[T any](ctx context.Context, limit int, items []T, work func(context.Context, T) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for _, item := range items {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error { return work(groupCtx, item) })
	}
	err := group.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
