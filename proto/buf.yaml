version: v2
lint:
  use:
    - STANDARD
  except:
    # The gateway passes Score and Transfer through, so it shares their messages on purpose.
    - RPC_REQUEST_RESPONSE_UNIQUE
breaking:
  use:
    - FILE
