# Runs the Ledgerline release that this project has applied, from PowerShell. "ledgerline adapt" writes this file.
$self = Get-Item -Force -LiteralPath $PSCommandPath
while ($self.LinkType -eq 'SymbolicLink') {
    $self = Get-Item -Force -LiteralPath ([IO.Path]::Combine($self.DirectoryName, @($self.Target)[0]))
}

$cli = "$($self.DirectoryName)/../releases/@version@/bin/ledgerline"
if (-not (Test-Path -LiteralPath $cli)) {
    $cli = "$(git rev-parse --git-common-dir 2>$null)/ledgerline/releases/@version@/bin/ledgerline"
}
if (-not (Test-Path -LiteralPath $cli)) {
    [Console]::Error.WriteLine('ledgerline: .ledgerline/releases/@version@ is missing. Restore it from git, or stage it again with "ledgerline init".')
    exit 3
}

function Test-Node($program) {
    $program -and (Get-Command $program -CommandType Application -ErrorAction Ignore) -and
    "$(& $program --version)" -match '^v(\d+)\.' -and [int]$Matches[1] -ge 20
}

$node = 'node'
if (-not (Test-Node $node)) {
    $node = if (Get-Command git -CommandType Application -ErrorAction Ignore) { git config --get ledgerline.node }
    if (-not (Test-Node $node)) {
        [Console]::Error.WriteLine('ledgerline: Node is not on this PATH, or is too old, so nothing can be checked. Install Node 20 or newer.')
        exit 3
    }
}

# PowerShell reads "a,b" as a list. Before version 7.3 it also drops the quotes inside a program's arguments, so they
# go to Node as JSON.
$words = @($args | ForEach-Object { $_ -join ',' })
$OutputEncoding = New-Object Text.UTF8Encoding $false
try {
    $env:LEDGERLINE_ARGUMENTS = ConvertTo-Json -Compress -InputObject ([string[]]$words)
    if ($MyInvocation.ExpectingInput) { $input | & $node $cli } else { & $node $cli }
}
finally {
    $env:LEDGERLINE_ARGUMENTS = $null
}
exit $LASTEXITCODE
