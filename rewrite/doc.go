// Package rewrite points an install at the site's registry: it edits the inputs, configures nodes,
// and writes the changes safely.
//
// Inputs, ConfigureNode and ConfigureCluster only work out what is to change. ApplyInputs and ApplyNode also
// write it, and report what they did.
package rewrite
