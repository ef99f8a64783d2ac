# Fails a pull request whose agent runs waste context, cost too much or outgrow the baseline,
# and keeps one comment on it up to date.
# Copy it to .github/workflows/, and change the lines marked "yours".
name: Context budget

on:
  pull_request:

permissions:
  contents: read
  pull-requests: write

# So that an older run cannot write over the comment of a newer one.
concurrency:
  group: ctxprof-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  ctxprof:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      # From a clone, here a git submodule. The package named ctxprof on PyPI is another tool.
      - name: Install ctxprof
        run: python -m pip install ./tools/ctxprof # yours

      - name: Run the agent, leaving its transcripts in runs/
        run: ./scripts/run-agent.sh runs # yours

      # Make the baseline once, and commit it: ctxprof check runs --save-baseline ctxprof-baseline.json
      - name: Check the transcripts
        run: >-
          ctxprof check runs
          --max-waste 25% --max-cost 2 --max-turns 200 --fail-on high
          --baseline ctxprof-baseline.json --max-growth 20%
          --format github -o ctxprof-junit.xml -o ctxprof-comment.md

      # A run for a fork or for Dependabot may not write; it has the step summary.
      - name: Comment on the pull request
        if: >-
          !cancelled() && github.actor != 'dependabot[bot]'
          && github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          mark='<!-- ctxprof check -->'
          if [ ! -f ctxprof-comment.md ]; then
            printf '%s\n**ERROR: ctxprof checked nothing in the latest run.**\n' "$mark" > ctxprof-comment.md
          fi
          ours=".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$mark\"))) | .id"
          ids=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq "$ours")
          if [ -n "$ids" ]; then
            gh api --silent --method PATCH "$ISSUES/comments/${ids%%[!0-9]*}" -F body=@ctxprof-comment.md
          else
            gh api --silent --method POST "$ISSUES/$NUMBER/comments" -F body=@ctxprof-comment.md
          fi

      - name: Draw the flamegraph
        if: failure() && hashFiles('runs/**') != ''
        run: ctxprof scan runs --no-cache -o ctxprof-scan.html

      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: ctxprof
          path: |
            ctxprof-junit.xml
            ctxprof-scan.html
          if-no-files-found: ignore

  # Fails the pull request that adds a heavy MCP server or doubles CLAUDE.md. It needs no key, and calls no model.
  # It does run the pull request's hooks and MCP servers, so give this job no secret.
  startup:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - name: Install ctxprof and the agent
        run: | # yours
          python -m pip install ./tools/ctxprof
          npm install --global @anthropic-ai/claude-code@2.1.358

      # Make the baseline once, and commit it: ctxprof startup --save-baseline ctxprof-startup.json -- claude
      - name: Check what every request starts with
        run: ctxprof startup --max-tokens 40k --baseline ctxprof-startup.json -- claude
