@echo off
rem Runs Weft's command line on the first JDK 25 or later in JAVA_HOME, on the PATH or in the usual folders.
rem WEFT_JAVA_OPTS holds extra JVM options.
setlocal EnableExtensions DisableDelayedExpansion
set "found_java="
set "jars=%~dp0..\lib"

if defined JAVA_HOME call :consider "%JAVA_HOME:"=%"
for %%J in (java.exe) do set "path_java=%%~$PATH:J"
if defined path_java call :consider "%path_java%\..\.."
for %%V in ("Eclipse Adoptium" Java Microsoft Zulu "Amazon Corretto") do call :search "%ProgramFiles%\%%~V"
call :search "%USERPROFILE%\.jdks"
if defined found_java goto run
echo weft: found no JDK 25 or later; install one, for example from https://adoptium.net, and set JAVA_HOME 1>&2
exit /b 1

:run
set "native_modules=dev.weft,dev.weft.cli,dev.weft.uct,org.jline.terminal.ffm"
"%found_java%" --enable-native-access=%native_modules% %WEFT_JAVA_OPTS% --module-path "%jars%" --module dev.weft.cli/dev.weft.cli.Main %*
exit /b %ERRORLEVEL%

rem Considers each folder in a folder.
:search
if not exist "%~1" exit /b 0
for /f "delims=" %%D in ('dir /b /ad "%~1" 2^>nul') do call :consider "%~1\%%D"
exit /b 0

rem Takes the JDK in a folder, if it is the first that is new enough.
:consider
if defined found_java exit /b 0
if not exist "%~f1\bin\java.exe" exit /b 0
if not exist "%~f1\release" exit /b 0
set "java_version=0"
for /f "usebackq tokens=1,2 delims==" %%A in ("%~f1\release") do if "%%A"=="JAVA_VERSION" set "java_version=%%~B"
for /f "delims=.-+" %%M in ("%java_version%") do if %%M GEQ 25 set "found_java=%~f1\bin\java.exe"
exit /b 0
