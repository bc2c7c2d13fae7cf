package pqflight

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"

	"github.com/chevron/chevron/pqarrow/dataset"
)

// ListFlights lists what is in the folder that the criteria name, or in the root.
func (s *service) ListFlights(criteria *flight.Criteria, stream flight.FlightService_ListFlightsServer) error {
	return s.serve(stream.Context(), "ListFlights", func(c *call) error {
		c.Path = string(criteria.GetExpression())
		if err := checkName(c.name()); err != nil {
			return err
		}
		// Only names are wanted here, and a table among them must not hide the rest.
		d, err := dataset.Open(stream.Context(), c.name(), &dataset.Options{Store: s.files, Open: s.Open, NoPartitions: true, RawTableFiles: true})
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		var names []string
		for _, file := range d.Files() {
			names = append(names, file.Name)
		}
		return errors.Join(d.Close(), s.list(stream, c.name(), names))
	})
}

// list sends a flight for each file and folder in a folder, given the names of all
// the files below it. A folder that is not one table gives way to what is in it.
func (s *service) list(stream flight.FlightService_ListFlightsServer, folder string, names []string) error {
	for len(names) > 0 {
		name, inside := nextChild(asFolder(folder), names)
		names = names[max(len(inside), 1):]
		if !utf8.ValidString(name) {
			s.Logger.Warn("not listed", "path", name, "error", "the name is not UTF-8")
			continue
		}
		descriptor := &flight.FlightDescriptor{Type: flight.DescriptorPATH, Path: strings.Split(name, "/")}
		info, err := s.describe(stream.Context(), descriptor, query{Path: name})
		switch {
		case err == nil:
			err = stream.Send(info)
		case slices.Contains([]codes.Code{codes.Internal, codes.Canceled, codes.DeadlineExceeded}, codeOf(err)):
		case inside != nil:
			err = s.list(stream, name, inside)
		default:
			s.Logger.Warn("not listed", "path", name, "error", shorten(err.Error()))
			err = nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// nextChild returns the first of the sorted names or, if that lies deeper, the
// folder's child that it is in and all the names inside that.
func nextChild(folder string, names []string) (name string, inside []string) {
	below, ok := strings.CutPrefix(names[0], folder)
	child, _, deeper := strings.Cut(below, "/")
	if !ok || !deeper {
		return names[0], nil
	}
	name, end := folder+child, 1
	for end < len(names) && strings.HasPrefix(names[end], name+"/") {
		end++
	}
	return name, names[:end]
}
