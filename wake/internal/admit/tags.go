package admit

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake/internal/record"
	"github.com/weatherwake/weatherwake/wake/spec"
)

const maxTags, maxTagBytes = 16, 64

// canonicalTags trims and sorts tags and drops repeats, so that the same set of
// tags is always the same request.
func canonicalTags(given []string) (tags []string, err error) {
	for _, tag := range given {
		switch tag = record.TidyTag(tag); {
		case tag == "":
			return nil, spec.Invalidf("tags", "has an empty tag; a tag is 1 to %d bytes of text", maxTagBytes)
		case len(tag) > maxTagBytes:
			return nil, spec.Invalidf("tags", "%q is %d bytes long; the limit is %d", textutil.Line(tag, 30), len(tag), maxTagBytes)
		case !utf8.ValidString(tag) || strings.ContainsFunc(tag, unicode.IsControl):
			return nil, spec.Invalidf("tags", "%q must be UTF-8 text with no control characters", tag)
		case strings.ContainsAny(tag, ",;"): // which part the items of a list, in a spreadsheet and as people type one
			return nil, spec.Invalidf("tags", "%q holds a comma or a semicolon; give each tag by itself", tag)
		}
		tags = append(tags, tag)
	}
	slices.Sort(tags)
	if tags = slices.Compact(tags); len(tags) > maxTags {
		return nil, spec.Invalidf("tags", "has %d tags; the limit is %d", len(tags), maxTags)
	}
	return tags, nil
}
