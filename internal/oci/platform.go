package oci

import (
	"encoding/json"
	"slices"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/mirror/record"
)

// PlatformOf returns the platform that an index gives a child. It is zero for an attestation or an artifact.
func PlatformOf(child v1.Descriptor) record.Platform {
	if child.Platform == nil {
		return record.Platform{}
	}
	return normalPlatform(*child.Platform)
}

// ConfigPlatform returns the platform that an image's config names, or the zero Platform.
func ConfigPlatform(config []byte) record.Platform {
	var stated v1.Platform
	if json.Unmarshal(config, &stated) != nil {
		return record.Platform{}
	}
	return normalPlatform(stated)
}

func normalPlatform(stated v1.Platform) record.Platform {
	// BuildKit gives its attestations the platform unknown/unknown.
	hasOS := stated.OS != "" && stated.OS != "unknown"
	if !hasOS || stated.Architecture == "" {
		return record.Platform{}
	}
	platform := record.Platform{
		OS:           stated.OS,
		Architecture: stated.Architecture,
		Variant:      stated.Variant,
		OSVersion:    stated.OSVersion,
	}
	return platform.Normalize()
}

// AddPlatform appends a platform to a list, unless it is zero or is there already.
func AddPlatform(platforms []record.Platform, platform record.Platform) []record.Platform {
	if platform == (record.Platform{}) || slices.Contains(platforms, platform) {
		return platforms
	}
	return append(platforms, platform)
}
