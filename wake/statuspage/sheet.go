package statuspage

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"slices"

	"github.com/weatherwake/weatherwake/internal/textutil"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakecsv"
)

// maxSheet is the largest file that the page takes, in bytes.
const maxSheet = 8 << 20

// sheetView is the part of the editor that takes the sites from a file.
type sheetView struct {
	File, FileName string // in base 64, since a browser does not send a file twice
	Count          int
	Rows           []sheetRow // the first few
	Questions      []field    // which place a row means
	Notes, Faults  []string
}

type sheetRow struct {
	Line        int
	Label, Site string
}

// loadSheet makes a wake of each row of a file, with the form's values where the
// row has none. It shows what it has read before it stores anything.
func (h *Handler) loadSheet(ctx context.Context, p *page) error {
	p.Title = "Load a sheet"
	e, start, err := h.fromRecipe(ctx, p)
	if e == nil {
		return err
	}
	e.Sheet = &sheetView{}
	if p.posted == nil {
		return nil
	}
	defaults := e.request(start)
	defaults.Rules = e.rules(h.engine.CustomMetrics())
	file, isNew, err := e.Sheet.receive(p)
	e.blame("sheet", err)
	if e.Refused() {
		return nil
	}
	sheet, err := h.readSheet(ctx, e, file, defaults)
	switch {
	case err != nil || e.Refused():
	case isNew || p.posted.Get("do") != "save":
		_, err = sheet.Specs(ctx, h.engine.Validate)
	default:
		var batch wakecsv.Batch
		if batch, err = sheet.Register(ctx, h.engine); err == nil {
			return h.finish(ctx, p, address{}, "loaded", batch.Warnings())
		}
	}
	if faults, ok := errors.AsType[*wakecsv.Error](err); ok {
		e.Sheet.Faults, e.Problem = faults.Faults, "Nothing is saved yet: mend the sheet, and choose it again."
	} else if err != nil {
		e.Problem = textutil.Line(err.Error(), longestText)
	}
	return nil
}

// receive returns the file that was just chosen, or else the one from the last time.
func (v *sheetView) receive(p *page) (file []byte, isNew bool, err error) {
	if isNew = p.upload != nil && len(p.upload.File["sheet"]) > 0; isNew {
		header := p.upload.File["sheet"][0]
		v.FileName = header.Filename
		file, err = readUpload(header)
	} else {
		v.FileName = p.posted.Get("file_name")
		file, err = base64.RawURLEncoding.DecodeString(p.posted.Get("file"))
	}
	if err == nil && len(file) == 0 {
		err = errors.New("choose a CSV file or a workbook that is not empty")
	}
	v.File = base64.RawURLEncoding.EncodeToString(file)
	return file, isNew, err
}

func readUpload(header *multipart.FileHeader) ([]byte, error) {
	if header.Size > maxSheet {
		return nil, fmt.Errorf("a sheet may have up to %d MB", maxSheet>>20)
	}
	file, err := header.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// readSheet reads the file, and asks about each place that is not settled.
func (h *Handler) readSheet(ctx context.Context, e *editor, file []byte, defaults wake.Request) (*wakecsv.Sheet, error) {
	limits := defaults.Rules
	defaults.Rules = nil
	sheet, err := wakecsv.Read(bytes.NewReader(file), defaults)
	if err == nil && h.forms.Places != nil {
		err = sheet.FindPlaces(ctx, h.forms.Places)
	}
	if err != nil {
		return nil, err
	}
	view := e.Sheet
	view.Count, view.Notes = len(sheet.Rows), sheet.Notes
	for i := range sheet.Rows {
		row := &sheet.Rows[i]
		r := &row.Request
		if r.Recipe != "" && e.Recipe.Name != "" { // the form's options are those of another recipe
			const advice = `names a recipe of its own; for such a sheet, go back and choose "Something else"`
			return nil, &wakecsv.Error{Faults: []string{fmt.Sprintf("row %d %s", row.Line, advice)}}
		}
		r.Rules = withOwnRules(limits, r.Rules)
		r.Key = cmp.Or(r.Key, fmt.Sprintf("%s-%d", e.Key, row.Line))
		if len(row.Matches) > 0 {
			view.Questions = append(view.Questions, e.whichPlace(row))
		}
		if place, err := r.Location.Place(); err == nil && len(view.Rows) < pageSize {
			view.Rows = append(view.Rows, sheetRow{row.Line, r.Label, place.Site.String()})
		}
	}
	return sheet, nil
}

// withOwnRules lets a row's rules replace the form's limits as they would a recipe's.
func withOwnRules(limits, own []string) (texts []string) {
	base, baseErr := rule.ParseSet(limits)
	more, moreErr := rule.ParseSet(own)
	if baseErr != nil || moreErr != nil { // one is empty, or the engine will tell what is wrong
		return slices.Concat(limits, own)
	}
	rules, _ := base.Override(more.Rules())
	for _, r := range rules {
		texts = append(texts, r.String())
	}
	return texts
}

// whichPlace returns the question about a row, and settles the row if it has been answered.
func (e *editor) whichPlace(row *wakecsv.Row) field {
	name := fmt.Sprint("row", row.Line)
	question := field{Name: name, Label: fmt.Sprintf("Row %d: which %s?", row.Line, row.Place), Type: "select"}
	question.Choices = []choice{{Text: "Choose…"}}
	for _, match := range row.Matches {
		c := choiceOf(match)
		if c.Chosen = c.Value == e.Values.Get(name); c.Chosen {
			row.Request.Location.ID = c.Value
		}
		c.Text += ", " + c.Note
		question.Choices = append(question.Choices, c)
	}
	if !row.HasSite() {
		e.blame(name, errChoosePlace)
		question.Error = errChoosePlace.Error()
	}
	return question
}
