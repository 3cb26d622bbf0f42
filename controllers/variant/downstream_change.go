package variant

import (
	"context"
	"fmt"

	"github.com/pkgvar/pkgvar/internal/engine"
	"github.com/pkgvar/pkgvar/internal/record"
)

// findMoved gives the request for a package's first write the package that the variant had before its spec.downstream changed.
func (p *pass) findMoved(ctx context.Context, request *engine.Request) error {
	from := engine.MovedFrom(request.Variant)
	if from == nil || p.pkg.Latest != nil || p.pkg.Head != nil || p.current != nil && (!record.IsUnwritten(p.current.Kptfile) || p.current.Kptfile.Lock != nil) {
		return nil
	}
	repository, err := p.Store.Repository(ctx, p.variant.Namespace, from.Repo)
	if err != nil {
		return err
	}
	if repository == nil {
		p.notice = append(p.notice, fmt.Sprintf("the edits of %s/%s, if it had any, are not carried over, because its Repository is gone", from.Repo, from.Package))
		return nil
	}
	revisions, err := p.Store.Revisions(ctx, p.variant, p.key(from.Downstream), from.Names...)
	if err != nil {
		return err
	}
	return request.SetMoved(from, revisions, p.Store.ReaderOfFiles(ctx))
}
