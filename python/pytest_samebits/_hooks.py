"""The option `--samebits-report`."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("samebits").addoption(
        "--samebits-report",
        action="append",
        default=[],
        metavar="FILE",
        help="write each samebits assertion as a case of a report, by its extension "
        ".json, .html, .xml (JUnit), .md or .txt. May be repeated.",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.option.samebits_report and not config.option.help:
        from samebits.testing import _plugin

        _plugin.register(config)
