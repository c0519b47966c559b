package statuspage

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/wake"
)

// Forms lets visitors register, change and cancel wakes, load a sheet of them, and
// send messages again. No form takes a URL or a secret, and the handler itself
// refuses a post from another origin. The zero Forms is ready to use.
type Forms struct {
	// Places searches for sites by name. Without it a site is typed as coordinates.
	Places *lookup.Service

	// Calendar is the address of the wakes' calendar feed, if there is one.
	Calendar string

	// TargetSetup tells the operator how to add a target. Owners are not shown it.
	TargetSetup []SetupStep
}

// SetupStep is a sentence, and perhaps something to copy.
type SetupStep struct{ Text, Code string }

// maxForm is the most that a form with no file may post, in bytes.
const maxForm = 1 << 20

// submit answers a form.
func (h *Handler) submit(w http.ResponseWriter, r *http.Request) {
	p, limit := h.newPage(r), int64(maxForm)
	if p.At.View == "sheet" {
		select {
		case h.sheetTurn <- struct{}{}:
			defer func() { <-h.sheetTurn }()
		case <-r.Context().Done():
			return
		}
		limit = 3 * maxSheet // a new file, and the last in base 64
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(limit) // so nothing goes to disk
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		p.refuse(http.StatusRequestEntityTooLarge, "This is too large",
			fmt.Sprintf("A sheet may have up to %d MB, and any other form 1 MB.", maxSheet>>20))
	} else if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		p.refuse(http.StatusBadRequest, "The form cannot be read", "Go back, and send it again.")
	} else {
		p.posted, p.upload = r.PostForm, r.MultipartForm
		h.fill(r.Context(), p)
	}
	h.write(w, r, p)
}

// confirmations are what the page says after an action, by the query's done.
var confirmations = map[string]string{
	"saved":     "Saved.",
	"cancel":    "The wake is cancelled.",
	"redeliver": "Its messages are being sent again.",
	"discard":   "Its unsent messages are discarded.",
	"confirm":   "The station's readings are trusted.",
	"loaded":    "The sheet is loaded.",
}

// manage does what a button on a wake's view asks.
func (h *Handler) manage(ctx context.Context, p *page) (err error) {
	id, button := p.At.Wake, p.posted.Get("do")
	if id == "" {
		return wake.ErrNotFound
	}
	switch button {
	case "cancel":
		_, err = h.engine.Cancel(ctx, id)
	case "redeliver":
		_, err = h.engine.Redeliver(ctx, id)
	case "discard":
		_, err = h.engine.Discard(ctx, wake.Undelivered{ID: id})
	default:
		err = &wake.FieldError{Field: "action", Err: errors.New("must be cancel, redeliver or discard")}
	}
	if err != nil {
		return err
	}
	return h.finish(ctx, p, p.At, button, nil)
}

// finish sends the browser on after an action. The engine gives its warnings only
// once, so if there are any, the reply itself is the next view.
func (h *Handler) finish(ctx context.Context, p *page, next address, done string, warnings []string) error {
	if len(warnings) == 0 {
		p.next = next.link() + "&done=" + done
		return nil
	}
	p.At, p.Editor, p.posted, p.Done, p.Warnings = next, nil, nil, confirmations[done], warnings
	return h.viewOf(p)(ctx, p)
}

// messagesView is where events go, and how a test went.
type messagesView struct {
	Targets         []string
	Tested, Failure string
}

func (h *Handler) messages(ctx context.Context, p *page) (err error) {
	view := &messagesView{Tested: p.posted.Get("target")}
	if view.Targets, err = h.engine.Targets(ctx); err != nil {
		return err
	}
	if p.posted != nil {
		if err := h.engine.SendTest(ctx, view.Tested); err != nil {
			view.Failure = textutil.Line(err.Error(), longestText)
		}
	}
	p.Title, p.Messages = "Messages", view
	return nil
}
