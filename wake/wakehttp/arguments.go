package wakehttp

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/textutil"
)

const (
	jsonType = "application/json"
	idField  = "wake_id"
)

// members is a JSON object.
type members map[string]json.RawMessage

func hasBody(method string) bool { return method == http.MethodPost || method == http.MethodPatch }

// arguments gathers a request's path, query and body into a tool's arguments.
func arguments(r *http.Request) (json.RawMessage, error) {
	read := fromQuery
	if hasBody(r.Method) {
		read = fromBody
	}
	args, err := read(r)
	if err != nil {
		return nil, err
	}
	if id := r.PathValue("id"); id != "" {
		if given, ok := args[idField]; ok && !bytes.Equal(given, quote(id)) {
			return nil, api.Invalid(idField, "differs from the id in the path; leave it out")
		}
		args[idField] = quote(id)
	}
	if r.Method == http.MethodPatch {
		args.clearNulls()
	}
	return textutil.JSON(args)
}

func fromQuery(r *http.Request) (members, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, api.Errorf(api.MalformedRequest, "the query cannot be read: %v; percent-encode its values", err)
	}
	args := members{}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if values := query[name]; len(values) > 1 {
			return nil, api.Invalid(textutil.Line(name, 60), "is given %d times; give it once", len(values))
		} else if values[0] != "" {
			args[name] = quote(values[0])
		}
	}
	return args, nil
}

func fromBody(r *http.Request) (members, error) {
	if r.URL.RawQuery != "" {
		return nil, api.Errorf(api.MalformedRequest, "this route takes no query; put its fields in the JSON body")
	}
	// Any page can make a browser post a form, cookies and all, but not JSON. Other
	// clients are not held to the type, as curl -d sends a form's.
	media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if r.Header.Get("Origin") != "" && media != jsonType && !strings.HasSuffix(media, "+json") {
		return nil, api.Errorf(api.MalformedRequest, "a browser must send the body as Content-Type: %s", jsonType)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, api.BodyError(err)
	}
	var args members
	err = json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &args)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, api.Errorf(api.MalformedRequest, "the body is not JSON: %v, at byte %d", syntax, syntax.Offset)
	}
	if err != nil || args == nil {
		return nil, api.Errorf(api.MalformedRequest, "the body must be a JSON object, in braces")
	}
	return args, nil
}

// clearNulls gives null the meaning that it has in a merge patch, RFC 7396. To a
// tool null means "not given", because models send it for every unused field.
func (m members) clearNulls() {
	var cleared []json.RawMessage
	if list, ok := m["clear"]; ok && json.Unmarshal(list, &cleared) != nil {
		return // decoding will refuse the list
	}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if name != "clear" && string(m[name]) == "null" {
			cleared = append(cleared, quote(name))
		}
	}
	m["clear"], _ = json.Marshal(cleared) // each item is valid JSON
}

func quote(text string) json.RawMessage {
	quoted, _ := textutil.JSON(text) // a string always encodes
	return quoted
}
