package fetch

import (
	"context"
	"io"
)

// AsRemote returns a reader that is a [Remote]. Its requests can be cancelled only if r is one.
func AsRemote(r io.ReaderAt) io.ReaderAt {
	if _, ok := r.(Remote); ok {
		return r
	}
	return uncancellable{r}
}

type uncancellable struct{ io.ReaderAt }

func (r uncancellable) ReadAtContext(_ context.Context, p []byte, off int64) (int, error) {
	return r.ReadAt(p, off)
}
