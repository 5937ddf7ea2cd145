// Package mirror moves images between registries and bundles. It knows nothing of Kubernetes, and it never prints.
//
// On the connected side, [Write] makes a bundle, reading through a [Client]. In the site, [Open] reads one, for
// [Verify], [Load], [Serve] or [Extract]. [TakeInventory] and [ReadBase] say what a site has, so that the next
// bundle can leave that out.
//
// An error's text is its cause alone. One that knows what to do next has the method Hint() string, which
// errors.As finds. Several failures come joined, as by errors.Join.
package mirror

// Progress is told how many bytes of a transfer are done, often and from any goroutine.
type Progress func(done, total int64)
