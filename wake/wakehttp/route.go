package wakehttp

import (
	"bytes"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
)

// route serves one operation. Its arguments In come from the body of a POST or
// PATCH, and otherwise from the query. An {id} in the path is their wake_id.
type route[In, Out any] struct {
	method, path  string
	name, summary string
	fields        api.Fields
	run           operation.Func[In, Out]

	// created, if set, gives the address of a result that the request made, for a
	// 201. It gives "" for a result that was already there.
	created func(Out) (location string)
}

// add does without [huma.Register], which decodes by rules of its own and words
// errors through a global that belongs to the host.
func (rt route[In, Out]) add(s *server) {
	schema := api.Schema[In](rt.fields)
	op := rt.describe(s.api.OpenAPI().Components.Schemas, schema)
	s.api.OpenAPI().AddOperation(op)
	s.api.Adapter().Handle(op, func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		w.Header().Set("Cache-Control", "no-store")
		if err := rt.serve(s, w, r, schema); err != nil {
			s.fail(w, r, err)
		}
	})
}

func (rt route[In, Out]) serve(s *server, w http.ResponseWriter, r *http.Request, schema *jsonschema.Schema) error {
	engine, err := operation.OwnerHandle(s.Engine, s.Owner, r)
	if err != nil {
		return err
	}
	raw, err := arguments(r)
	if err != nil {
		return err
	}
	in, err := api.Decode[In](schema, raw)
	if err != nil {
		return err
	}
	out, err := rt.run(r.Context(), engine, in)
	if err != nil {
		return operation.Sort(err)
	}
	var body bytes.Buffer
	if err := s.api.Marshal(&body, jsonType, out); err != nil {
		return err
	}
	w.Header().Set("Content-Type", jsonType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if rt.created != nil && rt.created(out) != "" {
		w.Header().Set("Location", rt.created(out))
		w.WriteHeader(http.StatusCreated)
	}
	_, _ = body.WriteTo(w) // the client has gone
	return nil
}

// fail answers with the problem. A store's error may name hosts and tables, so
// only the log gets its text.
func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	p := api.ErrorOf(err)
	if p.Code == api.Internal {
		s.Logger.ErrorContext(r.Context(), "could not serve a request", "route", r.Pattern, "error", err)
		p = api.Errorf(api.Internal, "the server failed, and its log has the cause; try again shortly")
	}
	p.Write(w)
}
