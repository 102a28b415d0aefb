"""The coders' links, and what those may see."""

from starlette.responses import Response

from dileo.review.protocol import STAGES
from dileo.web.workbench.visit import Visit, get, post, redirect, url


def team(visit: Visit) -> Response:
    part, headers = visit.study.team, visit.request.headers
    scheme = "https" if headers.get("x-forwarded-proto") == "https" else "http"
    host = headers.get("x-forwarded-host") or visit.request.url.netloc
    with visit.study.session():
        settled = {stage: visit.study.screening.settled(stage) for stage in STAGES}
        open_ = visit.study.screening.conflicts() | visit.study.screening.lacking_raters()
    return visit.page(
        "team.html",
        own_link=visit.is_owner and f"{scheme}://{host}{url('/', token=part.owner_token())}",
        links={name: f"{scheme}://{host}/?token={own}" for name, own in part.tokens().items()},
        only_here=host.startswith(("localhost", "127.", "[::1]")),
        blind=part.is_blind(),
        one_rater=any(rule.share < 1 for rule in visit.study.protocol.get().raters.values()),
        settled=settled,
        undecided={stage: [p for p in open_ if open_[p].stage == stage] for stage in STAGES},
        handed=part.handover().passed,
    )


def invite(visit: Visit) -> Response:
    visit.study.team.invite(name := visit.value("name").strip())
    return redirect("/team", f"{name} has a link. Copy it, and send it to them.")


def revoke(visit: Visit) -> Response:
    visit.study.team.revoke(name := visit.value("name"))
    return redirect("/team", f"The link of {name} no longer works. Their work stays.")


def renew(visit: Visit) -> Response:
    token = visit.study.team.renew_owner_token()
    return redirect(url("/team", token=token), "The old link no longer works.")


def blindness(visit: Visit) -> Response:
    visit.study.team.set_blind(blind := visit.value("blind") != "no")
    return redirect("/team", "Coders are blind." if blind else "Coders can read everyone's work.")


def hand_over(visit: Visit) -> Response:
    visit.study.team.hand_over(stage := visit.value("stage") or None)
    return redirect("/team", "Handed over." if stage else "Taken back.")


routes = [
    get("/team", team),
    post("/team/invite", invite),
    post("/team/revoke", revoke),
    post("/team/renew", renew),
    post("/team/blindness", blindness),
    post("/team/hand-over", hand_over),
]
