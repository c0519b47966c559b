package mcptool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/weatherwake/weatherwake/internal/textutil"
)

// MaxText is the most text in a result. It is counted in bytes, so it holds
// however a client counts characters.
const MaxText = 25_000

// Reply is what a tool answers.
type Reply[Out any] struct {
	Value    Out    // the structured content
	Markdown string // the text
	JSON     bool   // makes the text Value as JSON instead

	// A reply that lists sets Items to the length of its list, and Fewer to a
	// function that answers again with only the first n. Text and structured
	// content then shrink together, and the paging fields stay true of both.
	Items int
	Fewer func(n int) (Reply[Out], error)
}

func (r Reply[Out]) result() (*mcp.CallToolResult, error) {
	structured, err := textutil.JSON(r.Value)
	if err != nil {
		return nil, fmt.Errorf("encoding the reply: %w", err)
	}
	text := r.Markdown
	if r.JSON {
		text = string(structured)
	}
	switch {
	case len(text) <= MaxText:
	case r.Items > 1:
		shorter, err := r.Fewer(max(1, r.Items*MaxText/len(text)))
		if err != nil {
			return nil, err
		}
		shorter.JSON = r.JSON
		return shorter.result()
	case !r.JSON:
		const note = "\n\nThe text was cut here. The structured content is complete."
		text = textutil.Clip(text, MaxText-len(note)) + note
	default:
		if text, err = abridge(json.RawMessage(text)); err != nil {
			return nil, fmt.Errorf("shortening the reply: %w", err)
		}
	}
	return &mcp.CallToolResult{
		Content:              []mcp.Content{mcp.NewTextContent(text)},
		StructuredContent:    r.Value,
		RawStructuredContent: structured,
	}, nil
}

// abridge fits a JSON object that cannot be paged into [MaxText], by shortening
// its largest parts, and names them in a member of its own.
func abridge(object json.RawMessage) (string, error) {
	const room = MaxText - 500 // the rest is for the note
	var cut []string
	for len(object) > room {
		var path string
		var err error
		if object, path, err = shorten(object, ""); err != nil {
			return "", err
		}
		if !slices.Contains(cut, path) {
			cut = append(cut, path)
		}
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(object, &members); err != nil {
		return "", err
	}
	members["text_shortened"] = must(textutil.JSON(fmt.Sprintf(
		"To fit %d characters, this text holds only part of: %s. The structured content is complete.",
		MaxText, textutil.Clip(strings.Join(cut, ", "), 150))))
	text, err := textutil.JSON(members)
	return string(text), err
}

// shorten returns value with a quarter taken from its largest part, and that
// part's path.
func shorten(value json.RawMessage, path string) (json.RawMessage, string, error) {
	var (
		members map[string]json.RawMessage
		items   []json.RawMessage
		text    string
		err     error
	)
	switch {
	case json.Unmarshal(value, &members) == nil && len(members) > 0:
		names := slices.Sorted(maps.Keys(members))
		largest := slices.MaxFunc(names, func(a, b string) int { return cmp.Compare(len(members[a]), len(members[b])) })
		if len(members[largest]) < 100 { // many small members: none is worth shortening
			for _, name := range names[len(names)*3/4:] {
				delete(members, name)
			}
		} else if members[largest], path, err = shorten(members[largest], strings.TrimPrefix(path+"."+largest, ".")); err != nil {
			return nil, "", err
		}
		value, err = textutil.JSON(members)
	case json.Unmarshal(value, &items) == nil && len(items) == 1:
		if items[0], path, err = shorten(items[0], path); err != nil {
			return nil, "", err
		}
		value, err = textutil.JSON(items)
	case len(items) > 1:
		value, err = textutil.JSON(items[:len(items)*3/4])
	case json.Unmarshal(value, &text) == nil && len(text) > 16:
		value, err = textutil.JSON(textutil.Clip(text, len(text)*3/4))
	default:
		value = json.RawMessage("null")
	}
	return value, path, err
}
