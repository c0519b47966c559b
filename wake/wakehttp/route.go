package wakehttp

import (
	"net/http"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
)

// route serves one operation. Its arguments In come from the body of a POST or
// PATCH, and otherwise from the query. An {id} in the path is their wake_id.
type route[In, Out any] struct {
	method, path  string
	name, summary string
	fields        api.Fields
	run           operation.Func[In, Out]
	search        bool // it fetches and judges forecasts

	// created, if set, gives the address of a result that the request made, for a
	// 201. It gives "" for a result that was already there.
	created func(Out) (location string)
}

func (rt route[In, Out]) add(s *server) {
	schema := api.Schema[In](rt.fields)
	rt.describe(s.document, schema)
	serve := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if err := rt.serve(s, w, r, schema); err != nil {
			s.fail(w, r, err)
		}
	})
	s.mux.Handle(rt.method+" "+rt.path, s.identify(s.limiter.Wrap(serve, func([]byte) bool { return rt.search })))
}

// identify marks each request with its owner, whom the limits go by.
func (s *server) identify(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		owner, err := api.Identify(s.Owner, r)
		if err != nil {
			s.fail(w, r, err)
			return
		}
		next.ServeHTTP(w, r.WithContext(api.WithOwner(r.Context(), owner)))
	})
}

func (rt route[In, Out]) serve(s *server, w http.ResponseWriter, r *http.Request, schema *jsonschema.Schema) error {
	engine := s.Engine
	if s.Owner != nil {
		engine = engine.For(api.Owner(r.Context()))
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
	body, err := textutil.JSON(out)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", jsonType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if rt.created != nil && rt.created(out) != "" {
		w.Header().Set("Location", rt.created(out))
		w.WriteHeader(http.StatusCreated)
	}
	_, _ = w.Write(append(body, '\n')) // the client has gone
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
