package record

import "github.com/airgap-tools/airgap/mirror/ref"

// BuiltHost is the host in the name of an image that comes from no registry. It can never resolve.
const BuiltHost = "local.invalid"

// Recipe says how to make an image that no registry has. With only a base, it is that image under another name.
type Recipe struct {
	// Base is the image to build on, in each of its platforms.
	Base ref.Ref
	// Layout, if set, is the folder of an OCI layout that has the base, under the tag of Base or as its only image.
	Layout string
	// Layers are tars, not compressed. With any, the image gets the Entrypoint and the Command as well.
	Layers              [][]byte
	Entrypoint, Command []string
}
